#include "db/store/heap-pages.h"

#include "base/cursor.h"
#include "db/store/store.h"

#include <unistd.h>

#define INNER_PAGE 0x05
#define LEAF_PAGE 0x0d
#define MAX_DEPTH 8
#define ROW_START (HV_PAGE_SIZE - HV_HEAP_ROW)
/* A record's header: its own size, NULL for the id, and two bytes for the type of the BLOB. */
#define RECORD_HEADER_SIZE 4
#define ROW_TYPE (12 + 2 * HV_HEAP_ROW)

typedef struct _Node Node;

typedef struct {
  guint64 last_id;
  Node *node; /* NULL for a leaf, and until it is needed */
  guint32 page;
} Child;

/* An inner page. */
struct _Node {
  guint n;
  Child children[];
};

struct _HvHeapPages {
  int fd;
  guint depth; /* the inner pages on the way to a leaf */
  Node *root;
};

/* Its first `size` bytes. Pages count from 1. */
static gboolean
read_page (int fd, guint32 page, guint8 *out, gsize size)
{
  return page > 0 && pread (fd, out, size, (off_t) (page - 1) * HV_PAGE_SIZE) == (ssize_t) size;
}

/* Seven bits a byte, the highest first. The ids of the heap take at most eight. */
static guint64
read_number (HvCursor *cursor)
{
  guint64 value = 0;

  for (guint i = 0; i < 8; i++) {
    guint8 byte = hv_cursor_read_u8 (cursor);

    value = value << 7 | (byte & 0x7f);
    if (byte < 0x80)
      return value;
  }
  cursor->overrun = TRUE;
  return 0;
}

static Node *
read_node (int fd, guint32 page)
{
  guint8 bytes[HV_PAGE_SIZE];
  HvCursor header = hv_cursor_be (bytes, sizeof bytes), cell = header;

  if (!read_page (fd, page, bytes, sizeof bytes) || bytes[0] != INNER_PAGE)
    return NULL;
  hv_cursor_seek (&header, 3);

  guint n_cells = hv_cursor_read_u16 (&header);
  g_autofree Node *self = g_malloc (sizeof (Node) + (n_cells + 1) * sizeof (Child));

  self->n = n_cells + 1;
  hv_cursor_seek (&header, 8);
  self->children[n_cells] = (Child){G_MAXUINT64, NULL, hv_cursor_read_u32 (&header)};
  for (guint i = 0; i < n_cells; i++) {
    hv_cursor_seek (&cell, hv_cursor_read_u16 (&header));
    self->children[i] = (Child){.page = hv_cursor_read_u32 (&cell)};
    self->children[i].last_id = read_number (&cell);
  }
  return header.overrun || cell.overrun ? NULL : g_steal_pointer (&self);
}

/* Of two threads that read the same node, one keeps it. */
static Node *
get_node (int fd, Child *child)
{
  Node *node = g_atomic_pointer_get (&child->node);

  if (node == NULL && (node = read_node (fd, child->page)) != NULL &&
      !g_atomic_pointer_compare_and_exchange (&child->node, NULL, node))
    g_free (node);
  return g_atomic_pointer_get (&child->node);
}

HvHeapPages *
hv_heap_pages_new (int fd, guint32 root_page)
{
  HvHeapPages *self = g_new0 (HvHeapPages, 1);
  guint8 header[21];

  self->fd = fd;
  /* The size of a page, and the bytes that are reserved at its end. */
  if (read_page (fd, 1, header, sizeof header) && (header[16] << 8 | header[17]) == HV_PAGE_SIZE &&
      header[20] == 0)
    self->root = read_node (fd, root_page);
  for (Node *node = self->root; node != NULL && ++self->depth < MAX_DEPTH;)
    node = get_node (fd, &node->children[0]);
  if (self->root == NULL)
    g_clear_pointer (&self, hv_heap_pages_free);
  return self;
}

void
hv_heap_pages_free (HvHeapPages *self)
{
  g_autoptr (GPtrArray) nodes = g_ptr_array_new_with_free_func (g_free);

  if (self->root != NULL)
    g_ptr_array_add (nodes, self->root);
  for (guint i = 0; i < nodes->len; i++) {
    const Node *node = nodes->pdata[i];

    for (guint k = 0; k < node->n; k++)
      if (node->children[k].node != NULL)
        g_ptr_array_add (nodes, node->children[k].node);
  }
  close (self->fd);
  g_free (self);
}

static Child *
find_child (Node *node, guint64 id)
{
  guint low = 0, high = node->n - 1;
  guint64 guess = id - node->children[0].last_id;

  /* A leaf mostly has one row, and the ids have no gaps. */
  if (guess < high && node->children[guess].last_id == id)
    return &node->children[guess];
  while (low < high) {
    guint middle = low + (high - low) / 2;

    if (node->children[middle].last_id < id)
      low = middle + 1;
    else
      high = middle;
  }
  return &node->children[low];
}

/* Or 0. */
static guint32
find_leaf (HvHeapPages *self, guint64 id)
{
  Child *child = find_child (self->root, id);

  for (guint depth = 1; depth < self->depth; depth++) {
    Node *node = get_node (self->fd, child);

    if (node == NULL)
      return 0;
    child = find_child (node, id);
  }
  return child->page;
}

/* Whether the page's first cell is that row, with its bytes from ROW_START to the end. */
static gboolean
holds_row (const guint8 *page, guint64 id)
{
  HvCursor cursor = hv_cursor_be (page, ROW_START);

  hv_cursor_seek (&cursor, 8);
  hv_cursor_seek (&cursor, hv_cursor_read_u16 (&cursor));
  return page[0] == LEAF_PAGE && (page[3] | page[4]) != 0 &&
         read_number (&cursor) == RECORD_HEADER_SIZE + HV_HEAP_ROW && read_number (&cursor) == id &&
         read_number (&cursor) == RECORD_HEADER_SIZE && read_number (&cursor) == 0 &&
         read_number (&cursor) == ROW_TYPE && cursor.pos == ROW_START && !cursor.overrun;
}

gboolean
hv_heap_pages_read (HvHeapPages *self, guint64 offset, gsize size, guint8 *out)
{
  guint8 page[HV_PAGE_SIZE];

  for (gsize done = 0, part; done < size; done += part) {
    guint64 id = (offset + done) / HV_HEAP_ROW;
    gsize start = ROW_START + (offset + done) % HV_HEAP_ROW;

    part = MIN (size - done, HV_PAGE_SIZE - start);
    if (!read_page (self->fd, find_leaf (self, id), page, start + part) || !holds_row (page, id))
      return FALSE;
    memcpy (out + done, page + start, part);
  }
  return TRUE;
}

/* Adds the children that lie in the file and are not in `seen`, so that a damaged tree is not walked in
 * circles. */
static void
add_children (const Node *node, GArray *pages, guint8 *seen, guint64 n_pages)
{
  for (guint i = 0; node != NULL && i < node->n; i++) {
    guint32 page = node->children[i].page;

    if (page > 0 && page <= n_pages && !seen[page - 1]) {
      seen[page - 1] = TRUE;
      g_array_append_val (pages, page);
    }
  }
}

void
hv_heap_pages_mark_leaves (const HvHeapPages *self, guint8 *is_leaf, guint64 n_pages)
{
  g_autoptr (GArray) pages = g_array_new (FALSE, FALSE, sizeof (guint32)); /* level after level */
  g_autofree guint8 *seen = g_malloc0 (n_pages);
  guint next = 0;

  add_children (self->root, pages, seen, n_pages);
  for (guint depth = 1; depth < self->depth; depth++)
    for (guint end = pages->len; next < end; next++) {
      g_autofree Node *node = read_node (self->fd, g_array_index (pages, guint32, next));

      add_children (node, pages, seen, n_pages);
    }
  for (; next < pages->len; next++)
    is_leaf[g_array_index (pages, guint32, next) - 1] = TRUE;
}
