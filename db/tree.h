/* Making, storing and loading an HvTree. Private to db/. */
#pragma once

#include "base/parcel.h"
#include "db/store/store.h"
#include "db/writer.h"

void hv_tree_free (HvTree *self);

HvBlob hv_tree_store (const HvTree *self, HvStore *store);
/* Checks that it is a tree in preorder whose ids are below the given counts. */
HvTree *hv_tree_load (HvStore *store, HvBlob blob, guint32 n_functions, guint32 n_strings, GError **error);

/* Takes contexts in any order, parents first. It starts with the root, whose function is 0. */
typedef struct _HvTreeBuilder HvTreeBuilder;

HvTreeBuilder *hv_tree_builder_new (void);
void hv_tree_builder_free (HvTreeBuilder *self);

/* As hv_writer_add_context() and hv_writer_merge_context(). */
HvContextId hv_tree_builder_add (HvTreeBuilder *self, const HvContextSpec *spec);
HvContextId hv_tree_builder_merge (HvTreeBuilder *self, const HvContextSpec *spec, guint64 order);

/* A loop or a line has its frame's. */
HvFunctionId hv_tree_builder_get_function (HvTreeBuilder *self, HvContextId context);

/* For another process's builder, which then has these contexts too. All must have been merged, not added. */
void hv_tree_builder_pack (HvTreeBuilder *self, GByteArray *parcel);
void hv_tree_builder_merge_packed (HvTreeBuilder *self, HvCursor *parcel);

/* `final_ids` gets the tree's id for each of the builder's; g_free() it. */
HvTree *hv_tree_builder_build (HvTreeBuilder *self, HvContextId **final_ids);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (HvTree, hv_tree_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC (HvTreeBuilder, hv_tree_builder_free)

/* For the builder: arrays for `n` contexts, not yet filled. */
HvTree *hv_tree_new (guint32 n);
