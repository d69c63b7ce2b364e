#include <needle.h>

#define LIMIT 10 // needle
#define TWICE(x) \
    /* needle */ \
    needle(x, "needle")

/* A list. */
typedef struct {
    int size, *items;
    union {
        long whole;
    } as;
} List;

typedef struct node_s {
    struct node_s *next;
    void (*visit)(int);
} node_t;

typedef int (*Compare)(const void *, const void *);
enum color { RED, GREEN = 2 };
enum { IDLE, BUSY } state;
static const int sizes[] = {1, 2};
int first = 1, second;

SHOP_API int SHOP_CALL list_add(List *list, const char *name, ...);

#if defined(_WIN32)
static BOOL
is_ready(void) { return 1; }
#else
static int is_ready(void) {
    int local = needle("needle");
    return local;
}
#endif

#ifdef WIDE
int list_size(long hint) {
#else
int list_size(int hint) {
#endif
    return 0;
}
