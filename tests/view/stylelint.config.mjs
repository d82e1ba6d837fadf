export default {
  extends: 'stylelint-config-recommended',
  // It compares every two selectors that end alike, though they never match one element.
  rules: { 'no-descending-specificity': null },
};
