// PCL's OpenMP normals of whole frames, as a baseline for speed.
//
//   frame-normals THREADS RADIUS WIDTH FILE...
//
// Each file holds x, y and z of every pixel (float32), with z = 0 where there is no depth. Prints the seconds taken,
// without reading, by each of PCL's two searches: in the image, and in a k-d tree.

#include <omp.h>
#include <pcl/features/normal_3d_omp.h>
#include <pcl/point_types.h>
#include <pcl/search/kdtree.h>
#include <pcl/search/organized.h>

#include <cmath>
#include <cstdio>
#include <fstream>
#include <vector>

using Point = pcl::PointXYZ;
using Cloud = pcl::PointCloud<Point>;

Cloud::Ptr read(const char* path, int width) {
  std::ifstream file(path, std::ios::binary);
  const auto cloud = pcl::make_shared<Cloud>();
  for (Point point; file.read(reinterpret_cast<char*>(point.data), 3 * sizeof(float));)
    cloud->push_back(point.z > 0 ? point : Point(NAN, NAN, NAN));
  cloud->height = cloud->size() / width;
  cloud->width = width;
  cloud->is_dense = false;
  return cloud;
}

template <typename Search>
double secondsWith(const std::vector<Cloud::Ptr>& clouds, int threads, double radius) {
  const double start = omp_get_wtime();
  for (const Cloud::Ptr& cloud : clouds) {
    pcl::NormalEstimationOMP<Point, pcl::Normal> estimator(threads);
    estimator.setInputCloud(cloud);
    estimator.setSearchMethod(pcl::make_shared<Search>(false));
    estimator.setRadiusSearch(radius);
    pcl::PointCloud<pcl::Normal> normals;
    estimator.compute(normals);
  }
  return omp_get_wtime() - start;
}

int main(int argc, char** argv) {
  const int threads = std::atoi(argv[1]);
  const double radius = std::atof(argv[2]);
  std::vector<Cloud::Ptr> clouds;
  for (int i = 4; i < argc; ++i) clouds.push_back(read(argv[i], std::atoi(argv[3])));
  const double inImage = secondsWith<pcl::search::OrganizedNeighbor<Point>>(clouds, threads, radius);
  const double inTree = secondsWith<pcl::search::KdTree<Point>>(clouds, threads, radius);
  std::printf("{\"inImage\":%f,\"inTree\":%f}\n", inImage, inTree);
}
