/* The ways in which ranks talk, with threads for ranks. */
#include "base/team.h"

#include <pthread.h>

#define MAX_RANKS 7
#define N_LETTERS 150

typedef struct {
  pthread_barrier_t barrier;
  GByteArray *const *out[MAX_RANKS];
  gboolean more[MAX_RANKS];
  void (*play) (HvTeam *team);
} Hall;

typedef struct {
  HvTeam team;
  Hall *hall;
} Player;

static gboolean
exchange (HvTeam *team, GByteArray *const *out, GByteArray **in, gboolean *more, G_GNUC_UNUSED GError **error)
{
  Hall *hall = ((Player *) team)->hall;

  hall->out[team->rank] = out;
  hall->more[team->rank] = *more;
  pthread_barrier_wait (&hall->barrier);
  for (guint from = 0; from < team->size; from++) {
    const GByteArray *parcel = hall->out[from][team->rank];

    if (parcel != NULL && parcel->len > 0)
      in[from] = g_byte_array_append (g_byte_array_new (), parcel->data, parcel->len);
    *more |= hall->more[from];
  }
  pthread_barrier_wait (&hall->barrier);
  return TRUE;
}

static gpointer
run_player (gpointer data)
{
  Player *player = data;

  player->hall->play (&player->team);
  return NULL;
}

static void
play_in_teams (void (*play) (HvTeam *team))
{
  for (guint size = 1; size <= MAX_RANKS; size++) {
    Hall hall = {.play = play};
    Player players[MAX_RANKS];
    GThread *threads[MAX_RANKS];

    pthread_barrier_init (&hall.barrier, NULL, size);
    for (guint rank = 0; rank < size; rank++) {
      players[rank] = (Player){{rank, size, 1, exchange}, &hall};
      threads[rank] = g_thread_new ("player", run_player, &players[rank]);
    }
    for (guint rank = 0; rank < size; rank++)
      g_thread_join (threads[rank]);
    pthread_barrier_destroy (&hall.barrier);
  }
}

static void
pack_bits (GByteArray *parcel, gpointer bits)
{
  HV_PUT (parcel, *(guint *) bits);
}

static void
unpack_bits (HvCursor *parcel, G_GNUC_UNUSED guint from, gpointer bits)
{
  guint theirs;

  HV_TAKE (parcel, theirs);
  *(guint *) bits |= theirs;
}

static void
play_collectives (HvTeam *team)
{
  guint own = 1U << team->rank, all = (1U << team->size) - 1;
  guint bits[] = {own, own, own, own, own};
  g_autoptr (GError) error = NULL;

  g_assert_true (hv_team_broadcast (team, pack_bits, unpack_bits, &bits[0], NULL));
  g_assert_true (hv_team_gather (team, pack_bits, unpack_bits, &bits[1], NULL));
  g_assert_true (hv_team_swap (team, pack_bits, unpack_bits, &bits[2], NULL));
  g_assert_true (hv_team_unite (team, pack_bits, unpack_bits, &bits[3], NULL));
  g_assert_true (hv_team_reduce (team, pack_bits, unpack_bits, &bits[4], NULL));
  g_assert_true (team->rank > 0 || bits[4] == all);
  g_assert_cmpuint (bits[0], ==, own | 1);
  g_assert_cmpuint (bits[1], ==, team->rank == 0 ? all : own);
  g_assert_cmpuint (bits[2], ==, all);
  g_assert_cmpuint (bits[3], ==, all);
  g_assert_cmpint (hv_team_check_same (team, team->rank == 2, &error), ==, team->rank != 2);
}

static void
test_collectives (void)
{
  play_in_teams (play_collectives);
}

static void
play_shares (HvTeam *team)
{
  static const guint64 weights[] = {900, 0, 0, 300, 300, 300};
  HvTeamShare share = hv_team_divide (team, G_N_ELEMENTS (weights), weights);
  guint owners[G_N_ELEMENTS (weights)] = {0};

  for (gsize i = share.first; i < share.end; i++)
    owners[i] = team->rank + 1;
  g_assert_true (hv_team_swap_items (team, share, owners, G_N_ELEMENTS (owners), sizeof *owners, NULL));
  for (gsize i = 0; i < G_N_ELEMENTS (owners); i++) {
    g_assert_cmpuint (owners[i], >=, i > 0 ? owners[i - 1] : 1);
    g_assert_cmpint (owners[i] == team->rank + 1, ==, i >= share.first && i < share.end);
  }
  if (team->size == 2)
    g_assert_cmpmem (owners, sizeof owners, ((guint[]){1, 1, 1, 2, 2, 2}), sizeof owners);
}

static void
test_shares (void)
{
  play_in_teams (play_shares);
}

static void
read_letter (HvCursor *letter, guint from, gpointer data)
{
  guint *n_read = data;
  guint number;

  HV_TAKE (letter, number);
  g_assert_cmpuint (number, ==, n_read[from]++);
  g_assert_nonnull (hv_cursor_take (letter, HV_LETTER_SIZE));
}

/* Rank 1 fills its box several times, long after the others have finished. */
static guint
count_letters (guint from)
{
  return from == 1 ? N_LETTERS : from;
}

static void
play_mail (HvTeam *team)
{
  static const guint8 text[HV_LETTER_SIZE];
  guint n_read[MAX_RANKS] = {0};
  g_autoptr (HvMail) mail = hv_mail_new (team, read_letter, n_read);

  for (guint number = 0; number < count_letters (team->rank); number++) {
    GByteArray *letter = hv_mail_begin (mail, team->rank - 1);

    HV_PUT (letter, number);
    HV_PUT (letter, text);
    g_assert_true (hv_mail_send (mail, NULL));
  }
  g_assert_true (hv_mail_finish (mail, NULL));
  for (guint from = 0; from < team->size; from++)
    g_assert_cmpuint (n_read[from], ==, from == team->rank + 1 ? count_letters (from) : 0);
}

static void
test_mail (void)
{
  play_in_teams (play_mail);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/team/collectives", test_collectives);
  g_test_add_func ("/team/shares", test_shares);
  g_test_add_func ("/team/mail", test_mail);
  return g_test_run ();
}
