#include "earcore/kernels/dalm_factors.hpp"

#include <Eigen/Cholesky>
#include <Eigen/Eigenvalues>

namespace earcore::kernels {
namespace {

using Matrix = Eigen::MatrixXd;

// Eigenvalues of the Gram matrix below this share of the largest are the rounding of a float dictionary.
constexpr double kNegligible = 1e-12;

// Eigen's matrices are column-major, so these two transpose without moving anything.
Matrix transposed_matrix(ImageView<const float> image) {
  return Eigen::Map<const Eigen::MatrixXf>(image.data, image.width, image.height).cast<double>();
}

Image<float> transposed_image(const Matrix& matrix) {
  Image<float> image(static_cast<int>(matrix.rows()), static_cast<int>(matrix.cols()));
  Eigen::Map<Eigen::MatrixXf>(image.pixels.data(), matrix.rows(), matrix.cols()) = matrix.cast<float>();
  return image;
}

// W such that Wᵀ(AAᵀ + ridge I)W is the identity, up to its rank.
Matrix whitening(const Matrix& a_transposed, double ridge) {
  const Eigen::Index size = a_transposed.cols();
  Matrix gram = ridge * Matrix::Identity(size, size);
  gram.selfadjointView<Eigen::Lower>().rankUpdate(a_transposed.transpose());
  if (const Eigen::LLT<Matrix> cholesky(gram);
      cholesky.info() == Eigen::Success && (ridge > 0 || cholesky.rcond() > kNegligible)) {
    return cholesky.matrixU().solve(Matrix::Identity(size, size));
  }
  const Eigen::SelfAdjointEigenSolver<Matrix> eigen(gram);
  const Eigen::ArrayXd values = eigen.eigenvalues();
  const Eigen::VectorXd scales = (values > kNegligible * values.maxCoeff()).select(values.rsqrt(), 0);
  return eigen.eigenvectors() * scales.asDiagonal();
}

}  // namespace

Image<float> regularised_inverse(ImageView<const float> dictionary) {
  Matrix inverse = Matrix::Zero(dictionary.height, dictionary.height);
  inverse.selfadjointView<Eigen::Lower>().rankUpdate(whitening(transposed_matrix(dictionary), 1));
  return transposed_image(inverse.selfadjointView<Eigen::Lower>());
}

Whitened whiten(ImageView<const float> dictionary) {
  const Matrix a_transposed = transposed_matrix(dictionary);
  const Matrix transform = whitening(a_transposed, 0);
  return {transposed_image(a_transposed * transform), transposed_image(transform)};
}

}  // namespace earcore::kernels
