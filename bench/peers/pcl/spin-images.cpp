// PCL's spin images at given points of a cloud, with their normals, as a baseline for speed.
//
//   spin-images THREADS RADIUS NORMAL_RADIUS FILE...
//
// Each file holds a count of points and a count of keypoints (uint32), the points (3 × float32), and the
// keypoints' indices (int32). Prints the seconds taken, without reading.

#include <omp.h>
#include <pcl/features/normal_3d.h>
#include <pcl/features/spin_image.h>
#include <pcl/features/impl/spin_image.hpp>
#include <pcl/point_types.h>
#include <pcl/search/kdtree.h>

#include <cmath>
#include <cstdint>
#include <cstdio>
#include <fstream>
#include <vector>

using Point = pcl::PointXYZ;
using Spin = pcl::Histogram<153>;

struct Job {
  pcl::PointCloud<Point>::Ptr surface{new pcl::PointCloud<Point>};
  pcl::PointCloud<Point>::Ptr keypoints{new pcl::PointCloud<Point>};
};

Job read(const char* path) {
  std::ifstream file(path, std::ios::binary);
  file.exceptions(std::ios::failbit);
  std::uint32_t counts[2];
  file.read(reinterpret_cast<char*>(counts), sizeof counts);
  Job job;
  job.surface->resize(counts[0]);
  for (Point& point : *job.surface) file.read(reinterpret_cast<char*>(point.data), 3 * sizeof(float));
  for (std::int32_t k = 0, index; k < static_cast<std::int32_t>(counts[1]); ++k) {
    file.read(reinterpret_cast<char*>(&index), sizeof index);
    job.keypoints->push_back(job.surface->at(index));
  }
  return job;
}

void describe(const Job& job, double radius, double normalRadius) {
  const auto tree = pcl::make_shared<pcl::search::KdTree<Point>>(false);
  const auto normals = pcl::make_shared<pcl::PointCloud<pcl::Normal>>();
  pcl::NormalEstimation<Point, pcl::Normal> normalEstimator;
  normalEstimator.setInputCloud(job.keypoints);
  normalEstimator.setSearchSurface(job.surface);
  normalEstimator.setSearchMethod(tree);
  normalEstimator.setRadiusSearch(normalRadius);
  normalEstimator.compute(*normals);

  const auto withNormal = pcl::make_shared<pcl::Indices>();
  for (std::size_t k = 0; k < normals->size(); ++k)
    if (std::isfinite((*normals)[k].normal_x)) withNormal->push_back(k);
  pcl::SpinImageEstimation<Point, pcl::Normal, Spin> estimator;
  estimator.setInputCloud(job.keypoints);
  estimator.setInputNormals(normals);
  estimator.setIndices(withNormal);
  estimator.setSearchSurface(job.surface);
  estimator.setSearchMethod(tree);
  estimator.setRadiusSearch(radius);
  pcl::PointCloud<Spin> spins;
  estimator.compute(spins);
}

int main(int argc, char** argv) {
  std::vector<Job> jobs;
  for (int i = 4; i < argc; ++i) jobs.push_back(read(argv[i]));
  const double start = omp_get_wtime();
#pragma omp parallel for schedule(dynamic) num_threads(std::atoi(argv[1]))
  for (std::size_t j = 0; j < jobs.size(); ++j) describe(jobs[j], std::atof(argv[2]), std::atof(argv[3]));
  std::printf("%f\n", omp_get_wtime() - start);
}
