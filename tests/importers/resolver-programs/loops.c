/* Needs no C library, so that it links for any architecture. The tests find lines by their "@" marks. */
void work (long value);
long next (void);
void abort (void) __attribute__ ((noreturn));
void give_up (long code) __attribute__ ((noreturn));
void complain (long value) __attribute__ ((cold));

void triple (long n, const long *a);
void host (long **rows, long n);
void skipping (long n);
void dispatch (const unsigned char *code, long n);
void interpret (const unsigned char *code);
void two_entries (long n);
long checked (long n);
void rarely (long n);
void scale (double *restrict a, const float *restrict b, const int *restrict c, long n);

void
triple (long n, const long *a) /* @triple */
{
  for (long i = 0; i < n; i++) {      /* @i */
    for (long j = 0; j < a[i]; j++) { /* @j */
      for (long k = 0; k < a[j]; k++) /* @k */
        work (i * j + k);
      work (j);
    }
    for (long m = 0; m < a[i + 1]; m++) /* @m */
      work (m);
  }
}

static inline __attribute__ ((always_inline)) long
square (long x) /* @square */
{
  return x * x + next ();
}

static inline __attribute__ ((always_inline)) long
sum_row (const long *row, long n)
{
  long sum = 0;

  for (long c = 0; c < n; c++) /* @column */
    sum += square (row[c]);    /* @square_call */
  return sum;
}

void
host (long **rows, long n)
{
  for (long r = 0; r < n; r++)            /* @row */
    work (sum_row (rows[r], rows[r][0])); /* @sum_call */
}

void
skipping (long n)
{
  while (next () < n) { /* @skipping */
    if (next () == 3)
      continue;
    work (n);
    if (next () == 4)
      break;
    if (next () == 5)
      continue;
    work (1);
  }
}

void
dispatch (const unsigned char *code, long n)
{
  for (long i = 0; i < n; i++) { /* @dispatch */
    switch (code[i]) {
    case 0:
      work (next ()); /* @case_first */
      break;
    case 1:
      work (i);
      /* fall through */
    case 2:
      next ();
      break;
    case 3:
      for (long j = 0; j < n; j++) /* @case_loop */
        work (j);
      break;
    case 4:
      work (n * i);
      next ();
      break;
    case 5:
      work (next () + next ()); /* @case_last */
      break;
    case 6:
      work (-1); /* @case_return */
      return;
    }
  }
}

void
interpret (const unsigned char *code)
{
  static const void *const operations[] = {&&add, &&print, &&stop};
  long value = 0;

  goto *operations[*code++];
add:
  value += next (); /* @operation */
  goto *operations[*code++];
print:
  work (value);
  goto *operations[*code++];
stop:
  work (0);
}

void
two_entries (long n)
{
  if (next () > n)
    goto middle;
  do {
    work (n); /* @entry_one */
  middle:
    work (next ()); /* @entry_two */
  } while (next () != n);
}

long
checked (long n)
{
  if (__builtin_expect (n == 7, 0))
    work (1);
  if (next () == 1)
    abort ();
  if (__builtin_expect (next () == 2, 0))
    work (2);
  if (next () == 3)
    give_up (n);
  return next ();
}

void
rarely (long n)
{
  for (long i = 0; i < n; i++) { /* @rarely */
    if (next () == 0) {
      complain (i); /* @cold */
      complain (n);
    }
    work (i);
  }
}

void
scale (double *restrict a, const float *restrict b, const int *restrict c, long n)
{
  for (long t = 0; t < n; t++) { /* @step */
    for (long i = 0; i < n; i++) /* @vector */
      a[i] = a[i] * b[i] + (c[i] > 3 ? c[i] >> 2 : c[i] ^ 5);
    work (t);
  }
}
