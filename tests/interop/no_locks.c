/* Preloaded, it makes flock() fail with the number in FLOCK_ERRNO, as it does on NFS without a lock daemon. */
#include <errno.h>
#include <stdlib.h>
#include <sys/file.h>

int flock(int descriptor, int operation) {
  const char* number = getenv("FLOCK_ERRNO");
  (void)descriptor;
  (void)operation;
  errno = number != NULL ? atoi(number) : ENOLCK;
  return -1;
}
