#include <algorithm>
#include <cmath>
#include <numeric>

extern "C" void solve(const float* q, const float* k, const float* v, float* output, int heads, int tokens, int dim) {
  for (int query = 0; query < heads * tokens; ++query, q += dim, output += dim) {
    float peak = -INFINITY;
    float sum = 0;
    std::fill_n(output, dim, 0.0F);
    for (int key = query - query % tokens; key <= query; ++key) {
      const float score = std::inner_product(q, q + dim, k + key * dim, 0.0F) / std::sqrt(float(dim));
      const float shrink = std::exp(peak - std::max(peak, score));
      peak = std::max(peak, score);
      const float weight = std::exp(score - peak);
      sum = sum * shrink + weight;
      for (int i = 0; i < dim; ++i) output[i] = output[i] * shrink + weight * v[key * dim + i];
    }
    for (int i = 0; i < dim; ++i) output[i] /= sum;
  }
}
