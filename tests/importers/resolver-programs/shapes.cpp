#include <algorithm>
#include <cstdio>
#include <map>
#include <stdexcept>
#include <vector>

namespace geometry {

struct Grid {
  std::vector<std::vector<double>> rows;

  __attribute__ ((always_inline)) double weigh (double value) const // @weigh
  {
    return value * rows.size () + std::printf ("%f", value);
  }

  double total () const;
};

namespace {

inline __attribute__ ((always_inline)) void
report (double value)
{
  if (value < 0)
    throw std::range_error ("negative");
  std::printf ("%g\n", value);
}

} // namespace

__attribute__ ((noinline)) double
Grid::total () const
{
  double sum = 0;

  for (const auto &row : rows) { // @rows
    for (double value : row)     // @values
      sum += weigh (value);
    report (sum);
  }
  return sum;
}

__attribute__ ((noinline)) void
print_all (const std::map<int, double> &table, const std::vector<double> &values)
{
  for (const auto &entry : table) // @table
    std::printf ("%d", entry.first);
  std::for_each (values.begin (), values.end (), [] (double value) { std::printf ("%a", value); });
}

} // namespace geometry

int
main (int argc, char **)
{
  std::vector<double> values (argc, 1.5);

  std::sort (values.begin (), values.end ());
  geometry::print_all ({{argc, 2.0}}, values);
  try {
    return geometry::Grid{{values, values}}.total () > 3;
  } catch (const std::range_error &) {
    return 2;
  }
}
