// Times CGAL's sweep. Usage: cgal_driver ROWS REPEAT, where ROWS holds doubles x1 y1 x2 y2.
// Prints the best CPU seconds, then each point as two exact fractions.
// Without arguments, prints CGAL's version.

#include <CGAL/Arr_segment_traits_2.h>
#include <CGAL/Exact_predicates_exact_constructions_kernel.h>
#include <CGAL/Surface_sweep_2_algorithms.h>

#include <algorithm>
#include <array>
#include <ctime>
#include <fstream>
#include <iostream>
#include <limits>
#include <string>
#include <vector>

using Kernel = CGAL::Exact_predicates_exact_constructions_kernel;
using Point = Kernel::Point_2;
using Segment = CGAL::Arr_segment_traits_2<Kernel>::Curve_2;
using Row = std::array<double, 4>;

// The points stay lazy: CGAL is not charged for rounding them or for naming their segments.
static std::vector<Point> intersections(const std::vector<Row>& rows) {
  std::vector<Segment> segments;
  segments.reserve(rows.size());
  for (const Row& row : rows) segments.emplace_back(Point(row[0], row[1]), Point(row[2], row[3]));
  std::vector<Point> points;
  CGAL::compute_intersection_points(segments.begin(), segments.end(), std::back_inserter(points));
  return points;
}

int main(int argc, char** argv) {
  if (argc != 3) {
    std::cout << CGAL_VERSION_STR << '\n';
    return 0;
  }
  std::ifstream input(argv[1], std::ios::binary);
  std::vector<Row> rows;
  for (Row row; input.read(reinterpret_cast<char*>(row.data()), sizeof row);) rows.push_back(row);

  double best = std::numeric_limits<double>::infinity();
  std::vector<Point> points;
  for (int left = std::stoi(argv[2]); left > 0; --left) {
    points.clear();
    const std::clock_t start = std::clock();
    points = intersections(rows);
    best = std::min(best, double(std::clock() - start) / CLOCKS_PER_SEC);
  }

  std::cout << best << '\n';
  for (const Point& point : points)
    std::cout << CGAL::exact(point.x()) << ' ' << CGAL::exact(point.y()) << '\n';
}
