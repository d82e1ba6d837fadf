// Rust's standard library takes random bytes from `ProcessPrng` in bcryptprimitives.dll, which Wine 8.0 lacks.
// This stands in for that library, with the older function that Wine has.
#include <windows.h>

#include <ntsecapi.h>

__declspec(dllexport) BOOL WINAPI ProcessPrng(PBYTE bytes, SIZE_T count) {
    return RtlGenRandom(bytes, (ULONG)count);
}
