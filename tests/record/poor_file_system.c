// Preloaded, it makes every file system one that lacks locks, or shared mapping, as LACKS says.
// LACKS_ERRNO is the number with which such a call fails.
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

static bool refuses(const char *what)
{
    const char *lack = getenv("LACKS"), *number = getenv("LACKS_ERRNO");
    if (!lack || !number || strcmp(lack, what) != 0)
        return false;
    errno = (int)strtol(number, NULL, 10);
    return true;
}

// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name): libc's are reserved
int fcntl64(int file, int command, ...)
{
    va_list arguments;
    va_start(arguments, command);
    void *argument = va_arg(arguments, void *);
    va_end(arguments);
    if ((command == F_SETLK || command == F_GETLK) && refuses("locks"))
        return -1;
    return ((int (*)(int, int, ...))dlsym(RTLD_NEXT, "fcntl64"))(file, command, argument);
}

// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name): libc's are reserved
void *mmap64(void *at, size_t size, int access, int flags, int file, off64_t offset)
{
    if ((flags & MAP_SHARED) && refuses("shared mapping"))
        return MAP_FAILED;
    typedef void *Map(void *, size_t, int, int, int, off64_t);
    return ((Map *)dlsym(RTLD_NEXT, "mmap64"))(at, size, access, flags, file, offset);
}

// Which names SQLite calls them by depends on how it was built.
extern __typeof__(fcntl64) plain_fcntl __asm__("fcntl") __attribute__((alias("fcntl64")));
extern __typeof__(mmap64) plain_mmap __asm__("mmap") __attribute__((alias("mmap64")));
