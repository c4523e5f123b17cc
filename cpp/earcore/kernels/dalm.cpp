// With B = [A, I] or A, u = Bᵀy, and the solution w in units of β, DALM's three updates reduce to
//   s = shrink(u + w, 1),   d = Bᵀ(BBᵀ)⁻¹(b/β − Bs),   u += d,   w = s + d.
// s is sparse, so Bs costs little, and a step takes two dense products in place of three.
#include "earcore/kernels/dalm.hpp"

#include <algorithm>
#include <atomic>
#include <cmath>
#include <span>

#include "earcore/base/error.hpp"
#include "earcore/base/parallel.hpp"
#include "earcore/base/simd.hpp"
#include "earcore/kernels/dalm_factors.hpp"
#include "earcore/kernels/packed_matrix.hpp"

namespace earcore::kernels {

using simd::Floats;
using simd::kLanes;

namespace {

// β, over the least-norm solution's ℓ1 norm shared among as many entries as there are features. It follows the size of
// the optimum's entries, whatever the data's scale and the number of atoms.
constexpr float kPenalty = 0.4F;
constexpr int kMaxFeatures = 8192;
// Of features whose sums are kept in registers: enough of them to hide a multiply-add's delay.
constexpr int kRun = std::min(64, 8 * kLanes);
static_assert(kRun % PackedMatrix::kPanelWidth == 0);

bool all_finite(ImageView<const float> image) {
  return std::ranges::count_if(image.flat(), [](float value) { return !std::isfinite(value); }) == 0;
}

Image<float> transposed(ImageView<const float> image, int padded_width) {
  Image<float> result(padded_width, image.width);
  for (int x = 0; x < image.width; ++x) {
    for (int y = 0; y < image.height; ++y) result(y, x) = image(x, y);
  }
  return result;
}

}  // namespace

struct Dalm::System {
  System(ImageView<const float> given, bool error_term)
      : error_term(error_term), features(given.height), atoms(given.width) {
    Whitened whitened;
    if (error_term) {
      square = PackedMatrix(regularised_inverse(given).view());
    } else {
      whitened = whiten(given);
      given = whitened.dictionary.view();
      square = PackedMatrix(transposed(whitened.transform.view(), features).view());
    }
    dictionary = PackedMatrix(given);
    columns = transposed(given, padded_features);
  }

  bool error_term;
  int features, atoms;
  int padded_features = (features + kRun - 1) / kRun * kRun;
  int padded_atoms = PackedMatrix::padded(atoms);
  // x and then e, each padded.
  int unknowns = padded_atoms + (error_term ? padded_features : 0);
  PackedMatrix dictionary;
  Image<float> columns;
  // (BBᵀ)⁻¹ with the error term. Without it BBᵀ is I, and this takes a probe to the whitened system.
  PackedMatrix square;
};

namespace {

// One probe on its way to a solution.
class Iterate {
 public:
  explicit Iterate(const Dalm::System& system)
      : system_(&system),
        b_(system.padded_features),
        residual_(b_),
        u_(system.unknowns),
        w_(u_),
        s_(u_),
        d_(u_),
        support_(system.padded_atoms + kLanes) {}

  void start(int probe, std::span<const float> values) {
    probe_ = probe;
    iterations_ = 0;
    // The largest value is scaled to 1, so that no square overflows.
    beta_ = 0;
    for (const float value : values) beta_ = std::max(beta_, std::abs(value));
    std::ranges::transform(values, residual_.begin(), [&](float value) { return beta_ > 0 ? value / beta_ : 0; });
    if (!system_->error_term) {
      system_->square.multiply<1>({{{residual_.data(), b_.data()}}}, false);
    } else {
      b_ = residual_;
    }
    std::ranges::fill(u_, 0);
    std::ranges::fill(w_, 0);
  }

  // s, and the residual b/β − Bs.
  void shrink() {
    for (size_t index = 0; index < s_.size(); ++index) {
      const float sum = u_[index] + w_[index];
      s_[index] = sum - std::min(std::max(sum, -1.0F), 1.0F);
    }
    size_t count = 0;
    for (int atom = 0; atom < system_->padded_atoms; atom += kLanes) {
      count += simd::store_where(&support_[count], atom + simd::lane_numbers(), simd::abs(simd::load(&s_[atom])) > 0);
    }
    for (int first = 0; first < system_->padded_features; first += kRun) {
      std::array<Floats, kRun / kLanes> sums{};
      for (const int atom : std::span(support_.data(), count)) {
        for (size_t part = 0; part < sums.size(); ++part)
          sums[part] += s_[atom] * simd::load(system_->columns.row(atom) + first + part * kLanes);
      }
      for (size_t part = 0; part < sums.size(); ++part) {
        const size_t at = first + part * kLanes;
        const Floats error = system_->error_term ? simd::load(&s_[system_->padded_atoms + at]) : Floats{};
        simd::store(&residual_[at], simd::load(&b_[at]) - sums[part] - error);
      }
    }
  }

  // The two products that make d. The first is for the error term only.
  PackedMatrix::Product error_product() { return {residual_.data(), &d_[system_->padded_atoms]}; }
  PackedMatrix::Product atom_product() {
    return {system_->error_term ? &d_[system_->padded_atoms] : residual_.data(), d_.data()};
  }

  // Returns whether it has converged. w alone can stand still, far from the optimum, while u grows towards the
  // threshold, so both steps count. Their joint length never rises.
  bool advance(float tolerance) {
    if (iterations_++ == 0 && !choose_penalty()) return true;
    Floats change{}, length{};
    for (size_t at = 0; at < w_.size(); at += kLanes) {
      const Floats d = simd::load(&d_[at]), old_w = simd::load(&w_[at]);
      const Floats w = simd::load(&s_[at]) + d;
      change += (w - old_w) * (w - old_w) + d * d;
      length += old_w * old_w;
      simd::store(&u_[at], simd::load(&u_[at]) + d);
      simd::store(&w_[at], w);
    }
    return simd::sum(change) < 2 * tolerance * tolerance * simd::sum(length);
  }

  int iterations() const { return iterations_; }

  void write(bool converged, DalmResult& result) const {
    const auto scaled = [&](float value) { return beta_ * value; };
    std::ranges::transform(std::span(w_).first(system_->atoms), result.x.row(probe_), scaled);
    if (system_->error_term) {
      std::ranges::transform(std::span(w_).subspan(system_->padded_atoms, system_->features), result.error.row(probe_),
                             scaled);
    }
    result.iterations[probe_] = iterations_;
    result.converged[probe_] = converged ? 1 : 0;
  }

 private:
  // After the first step d is the least-norm solution. False if that is zero, which is then the answer.
  bool choose_penalty() {
    float total = 0;
    for (const float value : d_) total += std::abs(value);
    const float penalty = kPenalty * total / static_cast<float>(system_->features);
    if (penalty == 0) return false;
    beta_ *= penalty;
    for (float& value : b_) value /= penalty;
    for (float& value : d_) value /= penalty;
    return true;
  }

  const Dalm::System* system_;
  int probe_ = 0;
  int iterations_ = 0;
  float beta_ = 0;
  std::vector<float> b_, residual_, u_, w_, s_, d_;
  std::vector<int32_t> support_;
};

// Several probes share each pass over the matrices, and a finished one makes way for the next.
void solve_queue(const Dalm::System& system, ImageView<const float> probes, std::atomic<int>& next, size_t width,
                 const DalmOptions& options, DalmResult& result) {
  const auto take = [&](Iterate& iterate) {
    const int probe = next++;
    if (probe < probes.height) iterate.start(probe, {probes.row(probe), static_cast<size_t>(probes.width)});
    return probe < probes.height;
  };
  std::vector<Iterate> live;
  for (Iterate iterate(system); live.size() < width && take(iterate);) live.push_back(iterate);

  std::vector<PackedMatrix::Product> products;
  for (bool backwards = false; !live.empty(); backwards = !backwards) {
    const auto multiply = [&](const PackedMatrix& matrix, auto product) {
      products.resize(live.size());
      std::ranges::transform(live, products.begin(), product);
      matrix.multiply(products, backwards);
    };
    for (Iterate& iterate : live) iterate.shrink();
    if (system.error_term) multiply(system.square, &Iterate::error_product);
    multiply(system.dictionary, &Iterate::atom_product);
    for (auto iterate = live.begin(); iterate != live.end();) {
      const bool converged = iterate->advance(options.tolerance);
      const bool finished = converged || iterate->iterations() == options.max_iterations;
      if (finished) iterate->write(converged, result);
      iterate = finished && !take(*iterate) ? live.erase(iterate) : iterate + 1;
    }
  }
}

}  // namespace

Dalm::Dalm(ImageView<const float> dictionary, bool error_term) {
  require(dictionary.size() > 0, "the dictionary is empty");
  require(dictionary.height <= kMaxFeatures, "the dictionary may have at most 8192 rows; project the features first");
  require(all_finite(dictionary), "the dictionary holds NaN or infinity");
  system_ = std::make_shared<const System>(dictionary, error_term);
}

DalmResult Dalm::solve(ImageView<const float> probes, const DalmOptions& options, int threads) const {
  require(probes.width == system_->features, "a probe must be as long as the dictionary's columns");
  require(all_finite(probes), "a probe holds NaN or infinity");
  require(options.max_iterations >= 1, "max_iterations must be at least 1");
  require(options.tolerance >= 0, "tolerance must not be negative");
  const int count = probes.height;
  DalmResult result{
      {system_->atoms, count}, {system_->features, count}, std::vector<int32_t>(count), std::vector<uint8_t>(count)};
  threads = std::max(1, std::min(threads, count));
  const int width = std::min(PackedMatrix::kMaxVectors, (count + threads - 1) / threads);
  std::atomic<int> next = 0;
  parallel_for(threads, threads,
               [&](size_t /*worker*/) { solve_queue(*system_, probes, next, width, options, result); });
  return result;
}

}  // namespace earcore::kernels
