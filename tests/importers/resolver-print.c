/* resolver-print BINARY: prints the sites of each hexadecimal address on stdin, a line for each with tabs
 * between its fields, and an empty line after each address. The resolver's tests read this. */
#include "importers/binary/resolver.h"

#include <stdio.h>

static const char *
or_empty (const char *text)
{
  return text != NULL ? text : "";
}

static void
print_sites (HvResolver *resolver, guint64 address)
{
  static const char *const kinds[] = {"function", "inlined", "loop", "line"};
  guint n_sites;
  const HvSite *sites = hv_resolver_find (resolver, address, &n_sites);

  for (const HvSite *site = sites; site < sites + n_sites; site++)
    printf ("%s\t%s\t%s\t%s\t%u\t%s\t%u\n", kinds[site->kind], or_empty (site->name),
            or_empty (site->link_name), or_empty (site->file), site->line, or_empty (site->call_file),
            site->call_line);
  printf ("\n");
}

int
main (int argc, char **argv)
{
  if (argc != 2)
    return 2;

  g_autoptr (GError) error = NULL;
  g_autoptr (HvResolver) resolver = hv_resolver_new (argv[1], &error);
  char line[64];

  if (resolver == NULL) {
    fprintf (stderr, "%s\n", error->message);
    return 1;
  }
  while (fgets (line, sizeof line, stdin) != NULL)
    print_sites (resolver, g_ascii_strtoull (line, NULL, 16));
  if (hv_resolver_get_warning (resolver) != NULL)
    fprintf (stderr, "%s\n", hv_resolver_get_warning (resolver));
  return 0;
}
