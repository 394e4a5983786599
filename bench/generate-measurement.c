/* generate-measurement FOLDER PROFILES NODES: writes an hpcrun measurement of format 04.00 with its structure
 * file, and prints what is known to be in it.
 *
 * Each thread has its own nine tenths or so of one program's calling contexts, with node ids that differ from
 * thread to thread. Every leaf has a time, and every fourth a count of cycles too. */
#include <glib.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define PROGRAM "/opt/bench/bin/solver"
#define N_FUNCTIONS 500
#define FUNCTION_SIZE 1024
#define STATEMENT_SIZE 16
#define TEXT_START 0x400000
#define THREADS_PER_RANK 8
#define RANKS_PER_HOST 8
#define MAX_DEPTH 24
#define PERIOD 1000

typedef struct {
  guint depth;
  guint64 address;
} Context;

typedef struct {
  GArray *contexts; /* in preorder */
  GRand *random;
  guint64 time, cycles;
} Run;

static void
put (GString *out, guint64 value, guint size)
{
  value = GUINT64_TO_BE (value);
  g_string_append_len (out, (const char *) &value + sizeof value - size, size);
}

static void
put_text (GString *out, const char *text)
{
  put (out, strlen (text), 4);
  g_string_append (out, text);
}

static void
put_number_pair (GString *out, const char *name, guint number)
{
  g_autofree char *text = g_strdup_printf ("%u", number);

  put_text (out, name);
  put_text (out, text);
}

static void
put_metric (GString *out, const char *name, guint64 period)
{
  static const char flags[16] = {1, 0, 1, 0, 0, 0, 1, 1};
  static const char no_formula_format_or_trailer[28];

  put_text (out, name);
  put_text (out, name);
  g_string_append_len (out, flags, sizeof flags);
  put (out, period, 8);
  g_string_append_len (out, no_formula_format_or_trailer, sizeof no_formula_format_or_trailer);
}

static void
put_node (GString *out, guint32 id, guint32 parent, guint module, guint64 address)
{
  put (out, id, 4);
  put (out, parent, 4);
  put (out, module, 2);
  put (out, address, 8);
  put (out, 1, 1);
}

/* Siblings lie in one function. */
static void
make_contexts (Run *run, guint n)
{
  guint functions[MAX_DEPTH + 1] = {0};

  for (guint i = 0, depth = 0; i < n; i++) {
    guint offset = (guint) g_rand_int_range (run->random, 0, FUNCTION_SIZE);
    Context context = {depth, TEXT_START + (guint64) functions[depth] * FUNCTION_SIZE + offset};
    double choice = g_rand_double (run->random);

    g_array_append_val (run->contexts, context);
    if (choice < 0.3 && depth < MAX_DEPTH)
      functions[++depth] = (guint) g_rand_int_range (run->random, 1, N_FUNCTIONS);
    else if (choice > 0.72 && depth > 0)
      depth--;
  }
}

static void
add_values (Run *run, GString *values, GString *index, guint32 id)
{
  guint64 time = (guint64) g_rand_int_range (run->random, 1, 50000);

  put (index, id, 4);
  put (index, values->len / 10, 8);
  put (values, time, 8);
  put (values, 0, 2);
  run->time += time;
  if (time % 4 == 0) {
    guint64 n_samples = (guint64) g_rand_int_range (run->random, 1, 100);

    put (values, n_samples, 8);
    put (values, 1, 2);
    run->cycles += n_samples * PERIOD;
  }
}

/* Leaves out leaves at random, until `n` nodes remain. */
static void
put_tree (Run *run, guint n, GString *out, GString *values, GString *index)
{
  const Context *contexts = (const Context *) (gpointer) run->contexts->data;
  guint32 parents[MAX_DEPTH + 2] = {4};
  guint32 id = 4;

  put (out, n, 8);
  put_node (out, 2, 0, 0, G_GUINT64_CONSTANT (0x5e5072696d617279));
  put_node (out, 4, 2, 0, G_GUINT64_CONSTANT (0x7c204d61696e2020));
  for (guint i = 0, n_left = n - 2; n_left > 0; i++) {
    guint n_spare = run->contexts->len - i - n_left;
    gboolean is_leaf = i + 1 == run->contexts->len || contexts[i + 1].depth <= contexts[i].depth;

    if (is_leaf && n_spare > 0 && g_rand_double (run->random) < 0.13)
      continue;
    id += 2 * (guint32) g_rand_int_range (run->random, 1, 2 * THREADS_PER_RANK);
    put_node (out, id, parents[contexts[i].depth], 1, contexts[i].address);
    parents[contexts[i].depth + 1] = id;
    if (is_leaf)
      add_values (run, values, index, id);
    n_left--;
  }
}

static void
put_values (GString *out, guint rank, guint thread, const GString *values, const GString *index)
{
  const guint64 tuple[][2] = {{0x4001, rank / RANKS_PER_HOST}, {0xc002, rank}, {0xc003, thread}};

  put (out, G_N_ELEMENTS (tuple), 2);
  for (gsize i = 0; i < G_N_ELEMENTS (tuple); i++) {
    put (out, tuple[i][0], 2);
    put (out, tuple[i][1], 8);
    put (out, tuple[i][1], 8);
  }
  put (out, values->len / 10, 8);
  put (out, index->len / 12, 4);
  g_string_append_len (out, values->str, (gssize) values->len);
  g_string_append_len (out, index->str, (gssize) index->len);
  g_string_append (out, "end!");
  put (out, values->len / 10, 8);
}

/* Notes in the footer where a section ends, and where the next thing starts. */
static void
end_section (GString *out, GString *footer)
{
  put (footer, out->len, 8);
  while (out->len % 1024 != 0)
    g_string_append_c (out, '\0');
  put (footer, out->len, 8);
}

static GString *
make_profile (Run *run, guint rank, guint thread, guint n_nodes)
{
  GString *out = g_string_new ("HPCRUN-profile____04.00b");
  g_autoptr (GString) footer = g_string_new_len ("\0\0\0\0\0\0\0\0", 8);
  g_autoptr (GString) values = g_string_new (NULL);
  g_autoptr (GString) index = g_string_new (NULL);

  put (out, 2, 4);
  put_text (out, "program-name");
  put_text (out, "solver");
  put_number_pair (out, "process-id", 1000 + rank);
  end_section (out, footer);
  put (out, 1, 4);
  put (out, 1, 2);
  put_text (out, PROGRAM);
  put (out, 0, 8);
  end_section (out, footer);
  put_tree (run, n_nodes, out, values, index);
  end_section (out, footer);
  put (out, 2, 4);
  put_metric (out, "CPUTIME (usec)", 1);
  put_metric (out, "cycles", PERIOD);
  end_section (out, footer);
  put (out, 0, 2);
  end_section (out, footer);
  put_values (out, rank, thread, values, index);
  end_section (out, footer);
  g_string_append_len (out, footer->str, (gssize) footer->len);
  return g_string_append (out, "HPCRUNsm");
}

/* The second half of each function is a loop. */
static GString *
make_structure (void)
{
  GString *out =
      g_string_new ("<HPCToolkitStructure version=\"4.9\"><LM n=\"" PROGRAM "\"><F n=\"solver.c\">\n");

  for (guint f = 0; f < N_FUNCTIONS; f++) {
    g_string_append_printf (out, "<P n=\"function_%u\" l=\"%u\">\n", f, 100 * f + 1);
    for (guint offset = 0; offset < FUNCTION_SIZE; offset += STATEMENT_SIZE) {
      guint line = 100 * f + 2 + offset / STATEMENT_SIZE;
      guint start = TEXT_START + f * FUNCTION_SIZE + offset;

      if (offset == FUNCTION_SIZE / 2)
        g_string_append_printf (out, "<L l=\"%u\">\n", line);
      g_string_append_printf (out, "<S l=\"%u\" v=\"{[%#x-%#x)}\"/>\n", line, start, start + STATEMENT_SIZE);
    }
    g_string_append (out, "</L></P>\n");
  }
  return g_string_append (out, "</F></LM></HPCToolkitStructure>\n");
}

/* Frees `content`. */
static gboolean
save (const char *folder, const char *name, GString *content)
{
  g_autofree char *path = g_build_filename (folder, name, NULL);
  g_autoptr (GError) error = NULL;

  if (!g_file_set_contents_full (path, content->str, (gssize) content->len, G_FILE_SET_CONTENTS_NONE, 0666,
                                 &error))
    g_printerr ("%s\n", error->message);
  g_string_free (content, TRUE);
  return error == NULL;
}

int
main (int argc, char **argv)
{
  guint64 n_profiles, n_nodes;

  if (argc != 4 || !g_ascii_string_to_unsigned (argv[2], 10, 1, 1000000, &n_profiles, NULL) ||
      !g_ascii_string_to_unsigned (argv[3], 10, 3, 10000000, &n_nodes, NULL)) {
    g_printerr ("usage: generate-measurement FOLDER PROFILES NODES\n");
    return 2;
  }

  g_autoptr (GArray) contexts = g_array_new (FALSE, FALSE, sizeof (Context));
  g_autoptr (GRand) random = g_rand_new_with_seed (1);
  g_autofree char *structs = g_build_filename (argv[1], "structs", NULL);
  Run run = {contexts, random};

  make_contexts (&run, (guint) (n_nodes + n_nodes / 10));
  g_mkdir_with_parents (structs, 0777);
  if (!save (structs, "solver.hpcstruct", make_structure ()))
    return 1;
  for (guint i = 0; i < n_profiles; i++) {
    guint rank = i / THREADS_PER_RANK;
    guint thread = i % THREADS_PER_RANK;
    g_autofree char *name = g_strdup_printf ("solver-%06u-%03u-%08x-%u-0.hpcrun", rank, thread,
                                             rank / RANKS_PER_HOST, 1000 + rank);

    if (!save (argv[1], name, make_profile (&run, rank, thread, (guint) n_nodes)))
      return 1;
  }
  printf ("{\"CPUTIME (usec)\": %" G_GUINT64_FORMAT ", \"cycles\": %" G_GUINT64_FORMAT "}\n", run.time,
          run.cycles);
  return 0;
}
