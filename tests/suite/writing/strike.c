// Preloaded into symbridge, this strikes at the STRIKE_AT-th call that changes something below
// STRIKE_IN or in the undo journal. STRIKE is "kill", "once" for one failure, or "full" for a disk
// on which no file can be made or grow from then on.
#define _GNU_SOURCE
#include <dlfcn.h>
#include <errno.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define REAL(name) ((__typeof__(name) *)dlsym(RTLD_NEXT, #name))

static atomic_int calls;

static int fails(const char *path, int needs_room) {
    if (!strstr(path, getenv("STRIKE_IN")) && !strstr(path, "/changes")) return 0;
    int number = ++calls, at = atoi(getenv("STRIKE_AT"));
    if (number == at) {
        REAL(write)(2, "struck\n", 7);
        if (!strcmp(getenv("STRIKE"), "kill")) kill(getpid(), SIGKILL), pause();
    }
    int is_failing = strcmp(getenv("STRIKE"), "full") ? number == at : number >= at && needs_room;
    if (is_failing) errno = ENOSPC;
    return is_failing;
}

static int descriptor_fails(int descriptor, size_t count) {
    char link[64], path[4096] = {0};
    struct stat file;
    snprintf(link, sizeof link, "/proc/self/fd/%d", descriptor);
    if (readlink(link, path, sizeof path - 1) <= 0 || fstat(descriptor, &file) != 0) return 0;
    int grows = lseek(descriptor, 0, SEEK_CUR) + (off_t)count > file.st_size;
    return fails(path, grows || strstr(path, ".tmp") != NULL);
}

ssize_t write(int to, const void *bytes, size_t count) { return descriptor_fails(to, count) ? -1 : REAL(write)(to, bytes, count); }
int fsync(int file) { return descriptor_fails(file, 0) ? -1 : REAL(fsync)(file); }
int mkdir(const char *path, mode_t mode) { return fails(path, 1) ? -1 : REAL(mkdir)(path, mode); }
int rename(const char *from, const char *to) { return fails(to, 0) ? -1 : REAL(rename)(from, to); }
int unlink(const char *path) { return fails(path, 0) ? -1 : REAL(unlink)(path); }
int rmdir(const char *path) { return fails(path, 0) ? -1 : REAL(rmdir)(path); }
