/* The context tree of meta.db, and the modules, files and functions that it points to. */
#include "base/error.h"
#include "importers/hpctoolkit/sources.h"
#include "importers/hpctoolkit/v4/meta-private.h"

#define PATH_RECORD_SIZE 16
#define FUNCTION_SIZE 40
#define ENTRY_SIZE 32
#define CONTEXT_SIZE 32
#define DRAFT_CONTEXT_SIZE 24
#define CHECK_INTERVAL 4096

enum {
  HAS_FUNCTION = 1,
  HAS_SOURCE = 2,
  HAS_POINT = 4
};
enum {
  RELATION_INSIDE,
  RELATION_CALL,
  RELATION_INLINED
};
enum {
  TYPE_FUNCTION,
  TYPE_LOOP,
  TYPE_LINE,
  TYPE_INSTRUCTION
};

/* An array of the file, and what each of its records became. */
typedef struct {
  guint64 offset;
  guint stride;
  GArray *items;
} Table;

/* Siblings that are still to be read. */
typedef struct {
  guint64 offset, end;
  guint32 parent;
} Children;

typedef struct {
  guint32 id;
  guint8 relation, type;
  const HvHpcProcedure *procedure;
  HvStringId file, module;
  guint32 line;
  guint64 address;
} Record;

typedef struct {
  HvV4Image *image;
  HvV4Meta *meta;
  Table modules, files; /* HvStringId */
  Table functions;      /* HvHpcProcedure */
  GArray *pending;      /* Children */
} Tree;

/* The item of the record that the pointer at `offset` points to, or NULL. */
static gconstpointer
follow (HvV4Image *image, const Table *table, guint64 offset)
{
  guint64 pointer = hv_v4_pointer_at (image, offset);
  guint64 distance = pointer - table->offset;

  if (pointer == 0)
    return NULL;
  if (distance >= (guint64) table->items->len * table->stride || distance % table->stride != 0) {
    image->bytes.overrun = TRUE;
    return NULL;
  }
  return table->items->data + distance / table->stride * g_array_get_element_size (table->items);
}

static HvStringId
follow_path (HvV4Image *image, const Table *table, guint64 offset)
{
  const HvStringId *path = follow (image, table, offset);

  return path != NULL ? *path : 0;
}

/* Returns the number of records. */
static guint32
locate_table (HvV4Image *image, HvV4Section section, guint min_stride, Table *table)
{
  table->offset = hv_v4_pointer_at (image, hv_v4_find_section (image, section));
  guint32 n = hv_cursor_read_u32 (&image->bytes);
  table->stride = hv_cursor_read_u16 (&image->bytes);
  return hv_v4_check_array (image, table->offset, n, table->stride, min_stride) ? n : 0;
}

static void
read_paths (HvV4Image *image, HvV4Section section, Table *table)
{
  guint32 n = locate_table (image, section, PATH_RECORD_SIZE, table);

  for (guint64 i = 0; i < n && !image->bytes.overrun; i++) {
    HvStringId path =
        hv_writer_intern (image->writer, hv_v4_string_at (image, table->offset + i * table->stride + 8));

    g_array_append_val (table->items, path);
  }
}

static char *
dup_address_name (const Tree *self, HvStringId module, guint64 address)
{
  return hv_hpc_procedure_dup_address_name (hv_writer_get_string (self->image->writer, module), address);
}

static void
read_functions (Tree *self)
{
  HvV4Image *image = self->image;
  guint32 n = locate_table (image, HV_V4_FUNCTIONS, FUNCTION_SIZE, &self->functions);

  for (guint64 i = 0; i < n && !image->bytes.overrun; i++) {
    guint64 at = self->functions.offset + i * self->functions.stride;
    const char *name = hv_v4_string_at (image, at);
    HvStringId module = follow_path (image, &self->modules, at + 0x08);
    guint64 address = hv_cursor_read_u64 (&image->bytes);
    HvStringId file = follow_path (image, &self->files, at + 0x18);
    guint32 line = hv_cursor_read_u32 (&image->bytes);
    g_autofree char *made_name = NULL;

    if (*name == '\0' && module != 0) {
      g_autofree char *place = dup_address_name (self, module, address);

      name = made_name = g_strconcat (HV_UNKNOWN_PROCEDURE " ", place, NULL);
    }

    HvHpcProcedure procedure = hv_hpc_procedure_define (image->writer, name, file, line, module);
    g_array_append_val (self->functions.items, procedure);
  }
}

/* Returns where the next sibling starts. */
static guint64
read_record (Tree *self, guint64 at, Record *record)
{
  HvV4Image *image = self->image;
  guint64 word = at + (image->draft ? DRAFT_CONTEXT_SIZE : CONTEXT_SIZE);

  record->id = hv_cursor_read_u32 (hv_v4_at (image, at + 0x10));
  guint flags = hv_cursor_read_u8 (&image->bytes);
  record->relation = hv_cursor_read_u8 (&image->bytes);
  record->type = hv_cursor_read_u8 (&image->bytes);
  guint64 end = word + 8 * (guint64) hv_cursor_read_u8 (&image->bytes);

  if (flags & HAS_FUNCTION) {
    record->procedure = follow (image, &self->functions, word);
    word += 8;
  }
  if (flags & HAS_SOURCE) {
    record->file = follow_path (image, &self->files, word);
    record->line = hv_cursor_read_u32 (&image->bytes);
    word += 16;
  }
  if (flags & HAS_POINT) {
    record->module = follow_path (image, &self->modules, word);
    record->address = hv_cursor_read_u64 (&image->bytes);
    word += 16;
  }
  image->bytes.overrun |= word > end;
  return end;
}

static HvScopeId
add_frame (Tree *self, HvScopeId parent, const Record *record)
{
  HvScopes *scopes = self->meta->scopes;
  gboolean inlined = record->relation == RELATION_INLINED;

  if (record->procedure != NULL)
    return hv_scopes_add_frame (scopes, parent, record->procedure, inlined);

  g_autofree char *name = record->type == TYPE_INSTRUCTION
                              ? dup_address_name (self, record->module, record->address)
                              : g_strdup (HV_UNKNOWN_PROCEDURE);
  HvHpcProcedure procedure =
      hv_hpc_procedure_define (self->image->writer, name, record->file, 0, record->module);
  return hv_scopes_add_frame (scopes, parent, &procedure, inlined);
}

/* Whatever is called is in a frame of its own, even a bare line. An instruction inside a line or function, or
 * a type from a later version, counts as its parent. */
static HvScopeId
add_scope (Tree *self, HvScopeId scope, const Record *record)
{
  if (record->type == TYPE_FUNCTION || record->relation != RELATION_INSIDE)
    scope = add_frame (self, scope, record);
  if (record->type == TYPE_LOOP)
    return hv_scopes_add_loop (self->meta->scopes, scope, record->file, record->line);
  if (record->type == TYPE_LINE)
    return hv_scopes_add_line (self->meta->scopes, scope, record->file, record->line);
  return scope;
}

/* `at` holds their size and their offset. */
static void
push_children (Tree *self, guint64 at, guint32 parent)
{
  HvCursor *bytes = &self->image->bytes;
  guint64 size = hv_v4_pointer_at (self->image, at);
  Children children = {.offset = hv_cursor_read_u64 (bytes), .parent = parent};

  children.end = children.offset + size;
  if (size > 0 && hv_cursor_take (hv_v4_at (self->image, children.offset), size) != NULL)
    g_array_append_val (self->pending, children);
}

static void
add_context (Tree *self, guint64 at, guint32 id, const HvV4Context *context)
{
  guint32 index = self->meta->contexts->len;

  hv_id_map_add (&self->meta->context_ids, id, index);
  g_array_append_vals (self->meta->contexts, context, 1);
  push_children (self, at, index);
}

static void
read_next_pending (Tree *self)
{
  Children *siblings = &g_array_index (self->pending, Children, self->pending->len - 1);
  guint64 at = siblings->offset;
  HvV4Context context = {.parent = siblings->parent, .scope = HV_SCOPE_ROOT};
  Record record = {0};

  siblings->offset = read_record (self, at, &record);
  self->image->bytes.overrun |= siblings->offset > siblings->end;
  if (siblings->offset >= siblings->end)
    g_array_set_size (self->pending, self->pending->len - 1);
  if (context.parent != HV_NONE)
    context.scope = g_array_index (self->meta->contexts, HvV4Context, context.parent).scope;
  context.scope = add_scope (self, context.scope, &record);
  context.called = record.relation != RELATION_INSIDE;
  add_context (self, at, record.id, &context);
}

static gboolean
read_pending (Tree *self, GError **error)
{
  HvV4Image *image = self->image;

  while (self->pending->len > 0 && !image->bytes.overrun) {
    guint n = self->meta->contexts->len;

    if (n > image->bytes.size / DRAFT_CONTEXT_SIZE)
      return hv_fail_corrupt (error, image->path, "damaged: the context tree runs in a circle");
    if (n % CHECK_INTERVAL == 0 && !hv_writer_check (image->writer, error))
      return FALSE;
    read_next_pending (self);
  }
  return hv_v4_check_section (image, "context tree", error);
}

static gboolean
read_entry_points (Tree *self, guint64 section, GError **error)
{
  HvV4Image *image = self->image;
  guint64 array = hv_v4_pointer_at (image, section);
  guint n = hv_cursor_read_u16 (&image->bytes);
  guint stride = hv_cursor_read_u8 (&image->bytes);

  hv_v4_check_array (image, array, n, stride, ENTRY_SIZE);
  for (guint64 i = 0; i < n; i++) {
    guint64 at = array + i * stride;
    const char *name = hv_v4_string_at (image, at + 0x18);
    HvHpcProcedure entry =
        hv_hpc_procedure_define_pseudo (image->writer, *name != '\0' ? name : "unknown entry");
    HvScopeId scope = hv_scopes_add_frame (self->meta->scopes, HV_SCOPE_ROOT, &entry, FALSE);

    add_context (self, at, hv_cursor_read_u32 (hv_v4_at (image, at + 0x10)),
                 &(HvV4Context){HV_NONE, scope, TRUE});
    if (!read_pending (self, error))
      return FALSE;
  }
  return hv_v4_check_section (image, "context tree", error);
}

static gboolean
read_contexts (Tree *self, GError **error)
{
  guint64 section = hv_v4_find_section (self->image, HV_V4_CONTEXTS);
  guint32 repeated = 0;

  if (self->image->draft)
    push_children (self, section, HV_NONE);
  if (self->image->draft ? !read_pending (self, error) : !read_entry_points (self, section, error))
    return FALSE;
  if (!hv_id_map_seal (&self->meta->context_ids, &repeated) ||
      hv_id_map_get (&self->meta->context_ids, 0) != HV_NONE)
    return hv_fail_corrupt (error, self->image->path, "damaged: two contexts have the id %u", repeated);
  return TRUE;
}

gboolean
hv_v4_read_tree (HvV4Image *image, HvV4Meta *meta, GError **error)
{
  g_autofree char *folder = g_path_get_dirname (image->path);
  g_autoptr (GArray) modules = g_array_new (FALSE, FALSE, sizeof (HvStringId));
  g_autoptr (GArray) files = g_array_new (FALSE, FALSE, sizeof (HvStringId));
  g_autoptr (GArray) functions = g_array_new (FALSE, FALSE, sizeof (HvHpcProcedure));
  g_autoptr (GArray) pending = g_array_new (FALSE, FALSE, sizeof (Children));
  Tree self = {image, meta, {.items = modules}, {.items = files}, {.items = functions}, pending};

  read_paths (image, HV_V4_MODULES, &self.modules);
  read_paths (image, HV_V4_FILES, &self.files);
  read_functions (&self);
  return hv_v4_check_section (image, "modules, files or functions", error) && read_contexts (&self, error) &&
         hv_hpctoolkit_add_sources (image->writer, folder, files, error);
}
