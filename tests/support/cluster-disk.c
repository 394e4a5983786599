/* Preloaded, this makes any file system act like NFS: it has no nameless files, and reports a full disk at
 * fsync(). There it asks the test that listens at $CLUSTER_DISK what to do, and waits for the answer. */
#define _GNU_SOURCE

#include <errno.h>
#include <fcntl.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

int
open64 (const char *file, int oflag, ...)
{
  va_list arguments;
  int mode = 0;

  if ((oflag & O_TMPFILE) == O_TMPFILE) {
    errno = EOPNOTSUPP;
    return -1;
  }
  va_start (arguments, oflag);
  if (oflag & O_CREAT)
    mode = va_arg (arguments, int);
  va_end (arguments);
  return openat (AT_FDCWD, file, oflag, mode);
}

static int
is_unfinished (int fd)
{
  char link[64], path[4096] = "";

  snprintf (link, sizeof link, "/proc/self/fd/%d", fd);
  return readlink (link, path, sizeof path - 1) > 0 && strstr (path, "/.hpcview-file-") != NULL;
}

int
fsync (int fd)
{
  const char *name = getenv ("CLUSTER_DISK");
  struct sockaddr_un address = {.sun_family = AF_UNIX};
  socklen_t length = (socklen_t) (offsetof (struct sockaddr_un, sun_path) + 1 + strlen (name));
  int test = socket (AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
  char answer = 0;

  memcpy (address.sun_path + 1, name, strlen (name));
  if (is_unfinished (fd) && connect (test, (struct sockaddr *) &address, length) == 0)
    while (read (test, &answer, 1) < 0 && errno == EINTR)
      continue;
  close (test);
  errno = ENOSPC;
  return answer == 'F' ? -1 : 0;
}
