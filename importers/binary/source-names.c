#include "importers/binary/source-names.h"

#include "base/names.h"
#include "importers/binary/demangle.h"
#include "importers/binary/range-map.h"

#include <stdlib.h>
#include <string.h>

/* These end the cycles that damage can make. */
#define MAX_REFERENCES 16
#define MAX_QUALIFIERS 64

/* An entry that has a part in qualified names. libdw cannot tell an entry's parent. */
typedef struct {
  guint64 offset;
  guint32 parent; /* from 1; 0 at the top */
} Member;

struct _HvSourceNames {
  GStringChunk *strings;
  GHashTable *demangled; /* by the address of the link name */
  GHashTable *paths;     /* by the address of libdw's name for the file */
  GHashTable *members;   /* Dwarf_CU -> array of Member */
};

HvSourceNames *
hv_source_names_new (void)
{
  HvSourceNames *self = g_new0 (HvSourceNames, 1);

  self->strings = g_string_chunk_new (65536);
  self->demangled = g_hash_table_new (NULL, NULL);
  self->paths = g_hash_table_new (NULL, NULL);
  self->members = g_hash_table_new_full (NULL, NULL, NULL, (GDestroyNotify) g_array_unref);
  return self;
}

void
hv_source_names_free (HvSourceNames *self)
{
  g_string_chunk_free (self->strings);
  g_hash_table_unref (self->demangled);
  g_hash_table_unref (self->paths);
  g_hash_table_unref (self->members);
  g_free (self);
}

const char *
hv_source_names_keep (HvSourceNames *self, const char *text)
{
  if (text == NULL)
    return NULL;

  g_autofree char *repaired = g_utf8_validate (text, -1, NULL) ? NULL : hv_name_mend (text);

  return g_string_chunk_insert_const (self->strings, repaired != NULL ? repaired : text);
}

const char *
hv_source_names_demangle (HvSourceNames *self, const char *link_name)
{
  const char *name = g_hash_table_lookup (self->demangled, link_name);

  if (name == NULL && link_name != NULL) {
    g_autofree char *demangled = hv_demangle (link_name);

    name = hv_source_names_keep (self, demangled);
    g_hash_table_insert (self->demangled, (gpointer) link_name, (gpointer) name);
  }
  return name;
}

static guint32
add_member (Dwarf_Die *die, guint32 parent, gpointer data)
{
  GArray *members = data;
  Member member = {dwarf_dieoffset (die), parent};

  switch (dwarf_tag (die)) {
  case DW_TAG_namespace:
  case DW_TAG_module:
  case DW_TAG_class_type:
  case DW_TAG_structure_type:
  case DW_TAG_union_type:
  case DW_TAG_subprogram:
    g_array_append_val (members, member);
    return members->len;
  case DW_TAG_lexical_block:
    return parent;
  default:
    return HV_DIE_SKIP_CHILDREN;
  }
}

static gboolean
go_to_parent (HvSourceNames *self, Dwarf_Die *die)
{
  GArray *members = g_hash_table_lookup (self->members, die->cu);
  Dwarf_Die unit;

  if (members == NULL) {
    members = g_array_new (FALSE, FALSE, sizeof (Member));
    g_hash_table_insert (self->members, die->cu, members);
    if (dwarf_diecu (die, &unit, NULL, NULL) != NULL)
      hv_die_walk (&unit, add_member, members);
  }

  guint n = hv_address_count_up_to (members, dwarf_dieoffset (die));
  const Member *member = n > 0 ? &g_array_index (members, Member, n - 1) : NULL;

  return member != NULL && member->offset == dwarf_dieoffset (die) && member->parent > 0 &&
         dwarf_offdie (dwarf_cu_getdwarf (die->cu),
                       g_array_index (members, Member, member->parent - 1).offset, die) != NULL;
}

static void
go_to_declaration (Dwarf_Die *die)
{
  Dwarf_Attribute link;
  Dwarf_Die target;

  for (guint i = 0; i < MAX_REFERENCES; i++) {
    if ((dwarf_attr (die, DW_AT_abstract_origin, &link) == NULL &&
         dwarf_attr (die, DW_AT_specification, &link) == NULL) ||
        dwarf_formref_die (&link, &target) == NULL)
      return;
    *die = target;
  }
}

static gboolean
is_itanium (const char *link_name)
{
  return link_name != NULL && g_str_has_prefix (link_name, "_Z");
}

static const char *
get_qualifier (Dwarf_Die *die, const char *member)
{
  const char *name = hv_die_get_string (die, DW_AT_name);

  if (name != NULL)
    return name;
  if (dwarf_tag (die) == DW_TAG_namespace)
    return "(anonymous namespace)";
  return g_str_has_prefix (member, "operator()") ? "{lambda}" : "{unnamed type}";
}

/* For Fortran, and for the C++ functions to which GCC gives no link name: lambdas and others of one file. */
static const char *
qualify (HvSourceNames *self, Dwarf_Die die, const char *name)
{
  g_autoptr (GString) text = g_string_new (name);

  for (guint i = 0; i < MAX_QUALIFIERS; i++) {
    go_to_declaration (&die);
    if (!go_to_parent (self, &die))
      break;

    const char *link_name = dwarf_tag (&die) == DW_TAG_subprogram ? hv_die_get_link_name (&die) : NULL;
    const char *qualifier =
        is_itanium (link_name) ? hv_source_names_demangle (self, link_name) : get_qualifier (&die, text->str);

    g_string_prepend (g_string_prepend (text, "::"), qualifier);
    if (is_itanium (link_name))
      break;
  }
  return hv_source_names_keep (self, text->str);
}

static gboolean
is_plain_c (Dwarf_Die *die)
{
  Dwarf_Die unit;
  int language = dwarf_diecu (die, &unit, NULL, NULL) != NULL ? dwarf_srclang (&unit) : -1;

  return language == DW_LANG_C89 || language == DW_LANG_C || language == DW_LANG_C99 ||
         language == DW_LANG_C11;
}

const char *
hv_source_names_get_function (HvSourceNames *self, Dwarf_Die *die)
{
  const char *link_name = hv_die_get_link_name (die);
  const char *name = hv_die_get_string (die, DW_AT_name);

  if (name == NULL || is_itanium (link_name))
    return hv_source_names_demangle (self, link_name);
  /* What a compiler made of a function, such as an OpenMP body, is named after that function's symbol. */
  if (strstr (name, "._omp_") != NULL || strstr (name, ".omp_") != NULL || is_itanium (name))
    return hv_source_names_demangle (self, name);
  return is_plain_c (die) ? hv_source_names_keep (self, name) : qualify (self, *die, name);
}

/* So that "./a/../b/c.h" and "./b/c.h" are one file. GLib tidies absolute paths only. */
static char *
tidy_relative (const char *path)
{
  static const char root[] = "/\001/";
  g_autofree char *absolute = g_canonicalize_filename (path, root);

  return g_strdup (g_str_has_prefix (absolute, root) ? absolute + strlen (root) : path);
}

static char *
make_path (const char *folder, const char *name)
{
  /* libdw has put the unit's folder before some names, which shows only if that is relative. */
  gboolean is_whole = folder == NULL || g_path_is_absolute (name) ||
                      (g_str_has_prefix (name, folder) && name[strlen (folder)] == '/');
  g_autofree char *path = is_whole ? g_strdup (name) : g_build_filename (folder, name, NULL);

  if (!g_path_is_absolute (path))
    return tidy_relative (path);

  /* Only the file system knows where ".." leads from a link. */
  char *real = strstr (path, "/../") != NULL ? realpath (path, NULL) : NULL;

  return real != NULL ? real : g_canonicalize_filename (path, NULL);
}

const char *
hv_source_names_get_file (HvSourceNames *self, Dwarf_CU *unit, guint64 index)
{
  Dwarf_Die die;
  Dwarf_Files *files;
  size_t n_files;

  if (dwarf_cu_info (unit, NULL, NULL, &die, NULL, NULL, NULL, NULL) != 0 ||
      dwarf_getsrcfiles (&die, &files, &n_files) != 0 || index >= n_files)
    return NULL;

  const char *name = dwarf_filesrc (files, index, NULL, NULL);
  const char *path = g_hash_table_lookup (self->paths, name);

  /* libdw's name for file 0 of a table before version 5, which has none. */
  if (path == NULL && name != NULL && strcmp (name, "???") != 0) {
    g_autofree char *made = make_path (hv_die_get_string (&die, DW_AT_comp_dir), name);

    path = hv_source_names_keep (self, made);
    g_hash_table_insert (self->paths, (gpointer) name, (gpointer) path);
  }
  return path;
}

const char *
hv_source_names_get_file_of (HvSourceNames *self, Dwarf_Die *die, guint attribute)
{
  Dwarf_Attribute found;
  Dwarf_Word index;

  if (dwarf_formudata (dwarf_attr_integrate (die, attribute, &found), &index) != 0)
    return NULL;
  return hv_source_names_get_file (self, found.cu, index);
}
