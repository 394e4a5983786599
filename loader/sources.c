#include "loader/sources.h"

#include "base/file.h"
#include "base/names.h"
#include "importers/folder.h"

#include <string.h>

#define MAX_SOURCE_SIZE (32 << 20)

typedef struct {
  const HvLoadOptions *options;
  gboolean from_recorded;
  GCancellable *cancellable;
  GHashTable *below; /* once needed: the files under each DIR/+, as a GPtrArray of paths for each name */
} Finder;

static void
finder_clear (Finder *self)
{
  g_clear_pointer (&self->below, g_hash_table_unref);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Finder, finder_clear)

gsize
hv_measure_common_tail (const char *a, const char *b)
{
  gsize end_a = strlen (a);
  gsize end_b = strlen (b);
  gsize n = 0;

  while (n < end_a && n < end_b && a[end_a - 1 - n] == b[end_b - 1 - n])
    n++;
  return n;
}

/* The path with Latin-1 for each of its names that exists only so. */
static char *
dup_unmended (const char *path)
{
  g_auto (GStrv) names = g_strsplit (path, "/", -1);
  GString *found = g_string_new (NULL);

  for (GStrv name = names; *name != NULL; name++) {
    gsize start = g_string_append (found, name > names ? "/" : "")->len;
    g_autofree char *latin = g_convert (*name, -1, "ISO-8859-1", "UTF-8", NULL, NULL, NULL);

    if (!g_file_test (g_string_append (found, *name)->str, G_FILE_TEST_EXISTS) && latin != NULL)
      g_string_append (g_string_truncate (found, start), latin);
  }
  return g_string_free (found, FALSE);
}

char *
hv_locate_source (const char *path)
{
  g_autofree char *found = g_str_is_ascii (path) ? g_strdup (path) : dup_unmended (path);

  return g_file_test (found, G_FILE_TEST_IS_REGULAR) ? g_steal_pointer (&found) : NULL;
}

/* Takes `path`, which may be NULL. */
static char *
keep_if_file (char *path)
{
  g_autofree char *given = path;

  return given != NULL ? hv_locate_source (given) : NULL;
}

static gboolean
is_recursive (const char *dir)
{
  return g_str_has_suffix (dir, "/+") || g_str_has_suffix (dir, "/*");
}

static void
index_file (Finder *self, const char *path)
{
  g_autofree char *name = hv_name_mend (strrchr (path, '/') + 1);

  if (!g_hash_table_contains (self->below, name))
    g_hash_table_insert (self->below, g_strdup (name), g_ptr_array_new_with_free_func (g_free));
  g_ptr_array_add (g_hash_table_lookup (self->below, name), g_strdup (path));
}

static void
index_folders (Finder *self)
{
  g_autoptr (GPtrArray) paths = g_ptr_array_new_with_free_func (g_free);
  g_autoptr (GHashTable) seen = hv_file_set_new ();

  self->below = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, (GDestroyNotify) g_ptr_array_unref);
  for (const char *const *dir = self->options->include_dirs; dir != NULL && *dir != NULL; dir++)
    if (is_recursive (*dir))
      g_ptr_array_add (paths, g_strndup (*dir, strlen (*dir) - 1));

  for (guint i = 0; i < paths->len && !g_cancellable_is_cancelled (self->cancellable); i++) {
    g_autofree char *path = g_steal_pointer (&paths->pdata[i]);
    struct stat status;

    if (stat (path, &status) != 0)
      continue;
    if (S_ISREG (status.st_mode))
      index_file (self, path);

    GPtrArray *entries =
        S_ISDIR (status.st_mode) && hv_file_set_add (seen, &status) ? hv_folder_list (path, NULL) : NULL;
    if (entries != NULL)
      g_ptr_array_extend_and_steal (paths, entries);
  }
}

/* Of the files of that name, the one whose path ends most like the recorded one. */
static char *
find_anywhere_below (Finder *self, const char *recorded)
{
  g_autofree char *name = g_path_get_basename (recorded);
  const char *best = NULL;

  if (self->below == NULL)
    index_folders (self);

  const GPtrArray *paths = g_hash_table_lookup (self->below, name);
  for (guint i = 0; paths != NULL && i < paths->len; i++)
    if (best == NULL ||
        hv_measure_common_tail (paths->pdata[i], recorded) > hv_measure_common_tail (best, recorded))
      best = paths->pdata[i];
  return g_strdup (best);
}

/* An input could name any file of the user's, and the database may be passed on. */
static gboolean
looks_like_source (const char *recorded)
{
  g_autofree char *path = g_canonicalize_filename (recorded, NULL);

  return g_regex_match_simple (
      "\\.(c|cc|cpp|cxx|c\\+\\+|h|hh|hpp|hxx|h\\+\\+|tcc|tpp|ipp|txx|inl|inc|cu|cuh|cuf|hip|cl|"
      "f|for|ftn|fpp|f\\d\\d|s|asm|py|pyx|rs|go|jl|d|chpl|upc|ispc|y|l)$|/include/",
      path, G_REGEX_CASELESS | G_REGEX_RAW, 0);
}

static char *
find_source (Finder *self, const char *recorded)
{
  const HvLoadOptions *options = self->options;
  char *path = NULL;

  for (const char *const *rule = options->replacements; path == NULL && rule != NULL && *rule != NULL; rule++)
    path = keep_if_file (hv_path_replace (recorded, *rule));
  /* The exact place comes before any guess by the path's tail. */
  if (path == NULL && self->from_recorded && g_path_is_absolute (recorded) && looks_like_source (recorded))
    path = hv_locate_source (recorded);
  for (const char *tail = recorded; path == NULL && tail != NULL; tail = strchr (tail + (*tail != '\0'), '/'))
    for (const char *const *dir = options->include_dirs; path == NULL && dir != NULL && *dir != NULL; dir++)
      path = keep_if_file (hv_path_join_below (*dir, tail));
  if (path == NULL)
    path = find_anywhere_below (self, recorded);
  return path;
}

char *
hv_find_source (const char *recorded, const HvLoadOptions *options)
{
  g_auto (Finder) finder = {options};

  return find_source (&finder, recorded);
}

static void
carry_source (HvWriter *writer, HvDb *db, HvStringId file, Finder *finder)
{
  const char *recorded = hv_db_get_string (db, file);
  g_autofree char *path = find_source (finder, recorded);
  g_autoptr (GBytes) text = path != NULL ? hv_db_read_source (db, file, NULL) : NULL;

  if (path == NULL || text != NULL)
    return;

  g_autoptr (HvFile) source = hv_file_open (path, NULL);
  if (source != NULL && hv_file_get_size (source) <= MAX_SOURCE_SIZE)
    text = hv_file_read_bytes (source, 0, hv_file_get_size (source), NULL);
  if (text != NULL)
    hv_writer_add_source (writer, hv_writer_intern (writer, recorded), text);
  else
    hv_writer_note (writer, HV_SEVERITY_INFO, "source_unreadable", 1,
                    "%s is unreadable or too large to store", path);
}

static void
note_missing_folders (HvWriter *writer, const HvLoadOptions *options)
{
  for (const char *const *dir = options->include_dirs; dir != NULL && *dir != NULL; dir++) {
    g_autofree char *folder = g_strndup (*dir, strlen (*dir) - (is_recursive (*dir) ? 1 : 0));

    if (!g_file_test (folder, G_FILE_TEST_IS_DIR))
      hv_writer_note (writer, HV_SEVERITY_WARNING, "source_folder_missing", 1, "-I %s: no such folder", *dir);
  }
}

gboolean
hv_carry_sources (HvWriter *writer, const HvLoadOptions *options, gboolean from_recorded, GError **error)
{
  if (!from_recorded && options->include_dirs == NULL && options->replacements == NULL)
    return TRUE;
  note_missing_folders (writer, options);

  g_autoptr (HvDb) db = hv_writer_finish (writer, error);
  if (db == NULL)
    return FALSE;

  g_auto (Finder) finder = {options, from_recorded, hv_job_get_cancellable (hv_writer_get_job (writer))};
  guint32 n_functions;
  const HvFunction *functions = hv_db_get_functions (db, &n_functions);
  const HvTree *tree = hv_db_get_tree (db);
  g_autofree guint8 *named = g_new0 (guint8, hv_db_get_n_strings (db));

  for (HvFunctionId function = 0; function < n_functions; function++)
    named[functions[function].file] = TRUE;
  for (HvContextId context = 0; context < tree->n; context++)
    named[tree->file[context]] = TRUE;
  for (HvStringId file = 1; file < hv_db_get_n_strings (db) && hv_writer_check (writer, NULL); file++)
    if (named[file])
      carry_source (writer, db, file, &finder);
  return hv_writer_check (writer, error);
}
