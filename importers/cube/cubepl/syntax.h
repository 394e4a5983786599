/* CubePL, the language of Cube's derived metrics, parsed into trees. */
#pragma once

#include "importers/cube/report.h"

/* Bounds the recursion of all that walks a tree. */
#define HV_CUBE_MAX_DEPTH 200

typedef enum {
  HV_PL_CONSTANT,
  HV_PL_VARIABLE, /* `index`; a: the subscript, or NULL */
  HV_PL_BUILTIN,  /* likewise */
  HV_PL_SIZEOF,   /* `index` */
  HV_PL_METRIC,   /* `index`, which is HV_NONE for one that the report lacks */
  HV_PL_FUNCTION, /* `function` of a; `value.text` is its name */
  HV_PL_LOWERCASE,
  HV_PL_UPPERCASE,
  HV_PL_MATCH,
  HV_PL_BLOCK, /* a: the first statement */

  /* Of a and b. */
  HV_PL_ADD,
  HV_PL_SUBTRACT,
  HV_PL_MULTIPLY,
  HV_PL_DIVIDE,
  HV_PL_POWER,
  HV_PL_MIN,
  HV_PL_MAX,
  HV_PL_EQUAL,
  HV_PL_UNEQUAL,
  HV_PL_LESS,
  HV_PL_AT_MOST,
  HV_PL_GREATER,
  HV_PL_AT_LEAST,
  HV_PL_AND,
  HV_PL_OR,
  HV_PL_XOR,
  HV_PL_SAME_TEXT,
  HV_PL_SAME_LETTERS,

  /* Statements, linked by `next`. */
  HV_PL_ASSIGN, /* `index`[a] = b */
  HV_PL_IF,     /* if a then b else c */
  HV_PL_WHILE,  /* while a do b */
  HV_PL_RETURN,
  HV_PL_SET_VOID, /* metric `index` */
  HV_PL_NOTHING,
} HvCubeOp;

/* A text where `text` is not NULL, otherwise a number. */
typedef struct {
  double number;
  const char *text;
} HvCubeValue;

typedef struct HvCubeNode {
  HvCubeOp op;
  guint depth;
  guint32 index;
  char flavour;         /* of a metric along the call tree: 'i', 'e', or 0 for that of whoever asks */
  gboolean over_system; /* the metric's sum over all locations */
  HvCubeValue value;
  double (*function) (double);
  GRegex *regex;
  struct HvCubeNode *a, *b, *c, *next;
} HvCubeNode;

typedef struct {
  HvCubeNode *root;
  GPtrArray *nodes; /* all of them, owned */
} HvCubeProgram;

/* `variables` numbers the names that all programs of a report share, as for hv_cube_find(). Errors are
 * HV_ERROR_INVALID. */
HvCubeProgram *hv_cube_program_parse (const char *text, const HvCubeReport *report, GHashTable *variables,
                                      GError **error);
void hv_cube_program_free (HvCubeProgram *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (HvCubeProgram, hv_cube_program_free)
