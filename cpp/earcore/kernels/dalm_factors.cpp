#include "earcore/kernels/dalm_factors.hpp"

#include <Eigen/Cholesky>
#include <Eigen/Eigenvalues>
#include <algorithm>

#include "earcore/base/error.hpp"

namespace earcore::kernels {
namespace {

using Eigen::Index;
using Matrix = Eigen::MatrixXd;
using Cholesky = Eigen::LLT<Eigen::Ref<Matrix>>;

// Eigenvalues of the Gram matrix below this share of the largest are the rounding of a float dictionary.
constexpr double kNegligible = 1e-12;
constexpr Index kBlock = 96;

// Eigen's matrices are column-major, so these two transpose without moving anything.
auto as_transposed(ImageView<const float> image) {
  return Eigen::Map<const Eigen::MatrixXf>(image.data, image.width, image.height);
}

Image<float> transposed_image(const Matrix& matrix) {
  Image<float> image(static_cast<int>(matrix.rows()), static_cast<int>(matrix.cols()));
  Eigen::Map<Eigen::MatrixXf>(image.pixels.data(), matrix.rows(), matrix.cols()) = matrix.cast<float>();
  return image;
}

// The lower half of AAᵀ.
Matrix gram_matrix(ImageView<const float> dictionary) {
  Matrix gram = Matrix::Zero(dictionary.height, dictionary.height);
  Matrix atoms;
  for (Index first = 0; first < dictionary.width; first += kBlock) {
    atoms = as_transposed(dictionary).middleRows(first, std::min(kBlock, dictionary.width - first)).cast<double>();
    gram.selfadjointView<Eigen::Lower>().rankUpdate(atoms.transpose());
  }
  return gram;
}

// The columns of L⁻ᵀ from `first`, down to the diagonal. Below that they are zero.
Matrix inverse_factor(const Matrix& lower, Index first, Index count) {
  const Index size = first + count;
  Matrix columns = Matrix::Identity(size, size).rightCols(count);
  lower.topLeftCorner(size, size).transpose().triangularView<Eigen::Upper>().solveInPlace(columns);
  return columns;
}

// W such that WᵀAAᵀW is the identity, up to A's rank.
Matrix whitening(ImageView<const float> dictionary) {
  const Matrix gram = gram_matrix(dictionary);
  Matrix lower = gram;
  if (const Cholesky cholesky(lower); cholesky.info() == Eigen::Success && cholesky.rcond() > kNegligible) {
    return inverse_factor(lower, 0, gram.rows());
  }
  const Eigen::SelfAdjointEigenSolver<Matrix> eigen(gram);
  const Eigen::ArrayXd values = eigen.eigenvalues();
  const Eigen::VectorXd scales = (values > kNegligible * values.maxCoeff()).select(values.rsqrt(), 0);
  return eigen.eigenvectors() * scales.asDiagonal();
}

}  // namespace

Image<float> regularised_inverse(ImageView<const float> dictionary) {
  Matrix matrix = gram_matrix(dictionary);
  matrix.diagonal().array() += 1;
  require(Cholesky(matrix).info() == Eigen::Success,
          "the dictionary's values dwarf the error term; scale its columns to length 1");
  const Index size = matrix.rows();
  Matrix inverse = Matrix::Zero(size, size);
  for (Index first = 0; first < size; first += kBlock) {
    const Matrix columns = inverse_factor(matrix, first, std::min(kBlock, size - first));
    inverse.topLeftCorner(columns.rows(), columns.rows()).selfadjointView<Eigen::Lower>().rankUpdate(columns);
  }
  matrix = inverse.selfadjointView<Eigen::Lower>();
  return transposed_image(matrix);
}

Whitened whiten(ImageView<const float> dictionary) {
  const Matrix transform = whitening(dictionary);
  const Matrix atoms = as_transposed(dictionary).cast<double>();
  return {transposed_image(atoms * transform), transposed_image(transform)};
}

}  // namespace earcore::kernels
