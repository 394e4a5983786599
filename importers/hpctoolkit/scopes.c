#include "importers/hpctoolkit/scopes.h"

typedef struct {
  HvContextSpec spec;
  HvContextId context; /* HV_NONE until a line, or a frame that shows only with a cost, is needed */
  HvContextId frame;
} Scope;

struct _HvScopes {
  HvWriter *writer;
  GArray *scopes;
};

static Scope *
get_scope (const HvScopes *self, HvScopeId scope)
{
  return &g_array_index (self->scopes, Scope, scope);
}

static HvScopeId
append (HvScopes *self, const Scope *scope)
{
  g_array_append_vals (self->scopes, scope, 1);
  return self->scopes->len - 1;
}

HvScopes *
hv_scopes_new (HvWriter *writer)
{
  HvScopes *self = g_new0 (HvScopes, 1);

  self->writer = writer;
  self->scopes = g_array_new (FALSE, FALSE, sizeof (Scope));

  /* The root holds nothing but frames, so whatever else is put there goes into this one. */
  HvFunctionId unattributed = hv_hpc_procedure_define_pseudo (writer, HV_UNATTRIBUTED).function;
  append (
      self,
      &(Scope){{.parent = HV_ROOT, .kind = HV_CONTEXT_OTHER, .function = unattributed}, HV_NONE, HV_ROOT});
  return self;
}

void
hv_scopes_free (HvScopes *self)
{
  g_array_unref (self->scopes);
  g_free (self);
}

HvContextId
hv_scopes_get_cost_context (HvScopes *self, HvScopeId scope)
{
  Scope *found = get_scope (self, scope);
  HvContextId context = (HvContextId) g_atomic_int_get ((gint *) &found->context);

  if (context == HV_NONE) {
    context = hv_writer_merge_context (self->writer, &found->spec, scope);
    g_atomic_int_set ((gint *) &found->context, (gint) context);
  }
  return context;
}

HvContextId
hv_scopes_get_frame (const HvScopes *self, HvScopeId scope)
{
  return get_scope (self, scope)->frame;
}

/* The frame or loop that the scope's children hang from. */
static HvContextId
get_holder (HvScopes *self, HvScopeId scope)
{
  const Scope *found = get_scope (self, scope);

  return found->spec.kind == HV_CONTEXT_LINE ? found->spec.parent : hv_scopes_get_cost_context (self, scope);
}

HvScopeId
hv_scopes_add_frame (HvScopes *self, HvScopeId parent, const HvHpcProcedure *procedure, gboolean inlined)
{
  Scope scope = {
      .spec.parent = parent == HV_SCOPE_ROOT ? HV_ROOT : get_holder (self, parent),
      .spec.kind = inlined ? HV_CONTEXT_INLINED : HV_CONTEXT_FUNCTION,
      .spec.function = procedure->function,
      .context = HV_NONE,
      .frame = HV_ROOT,
  };
  const HvContextSpec *site = &get_scope (self, parent)->spec;

  if (procedure->pseudo)
    scope.spec.kind = HV_CONTEXT_OTHER;
  if (site->kind == HV_CONTEXT_LINE) {
    scope.spec.file = site->file;
    scope.spec.line = site->line;
  }
  if (!procedure->idle)
    scope.frame = scope.context = hv_writer_add_context (self->writer, &scope.spec);
  return append (self, &scope);
}

static Scope
make_inner_scope (HvScopes *self, HvScopeId parent, HvContextKind kind, HvStringId file, guint32 line)
{
  return (Scope){
      .spec = {.parent = get_holder (self, parent), .kind = kind, .file = file, .line = line},
      .context = HV_NONE,
      .frame = hv_scopes_get_frame (self, parent),
  };
}

HvScopeId
hv_scopes_add_loop (HvScopes *self, HvScopeId parent, HvStringId file, guint32 line)
{
  Scope scope = make_inner_scope (self, parent, HV_CONTEXT_LOOP, file, line);

  scope.context = hv_writer_add_context (self->writer, &scope.spec);
  return append (self, &scope);
}

HvScopeId
hv_scopes_add_line (HvScopes *self, HvScopeId parent, HvStringId file, guint32 line)
{
  /* The root and "<no activity>" have no code, and a line must not make them appear. */
  if (hv_scopes_get_frame (self, parent) == HV_ROOT)
    return parent;

  Scope scope = make_inner_scope (self, parent, HV_CONTEXT_LINE, file, line);
  return append (self, &scope);
}
