// The random numbers that PyTorch's CUDA kernels draw, so that a seed gives a GPU's own inputs.
#pragma once
#include <ATen/EmptyTensor.h>
#include <ATen/core/PhiloxRNGEngine.h>
#include <ATen/core/Tensor.h>

#include <cmath>
#include <numbers>

namespace redlab {

enum class Draw { words, uniform, normal };

// In (0, 1], as cuRAND makes it
inline float unit(uint32_t word) { return std::fma(float(word), 0x1p-32f, 0x1p-33f); }

// In each round a thread draws four words, for four elements that lie `threads` apart.
inline at::Tensor draw(int which, int64_t count, int64_t threads, uint64_t seed, uint64_t offset) {
  auto kind = Draw(which);
  at::Tensor result = at::detail::empty_cpu({count}, kind == Draw::words ? c10::kLong : c10::kFloat);
  for (int64_t start = 0; start < count; start += 4 * threads, offset += 4) {
    for (int64_t thread = 0; thread < threads && start + thread < count; thread++) {
      at::Philox4_32 engine(seed, thread, offset / 4);
      uint32_t words[4] = {engine(), engine(), engine(), engine()};
      float radius = 0;
      float angle = 0;
      for (int64_t i = 0, at = start + thread; i < 4 && at < count; i++, at += threads) {
        if (kind == Draw::words) {
          static_cast<int64_t *>(result.mutable_data_ptr())[at] = words[i];
          continue;
        }
        float value = unit(words[i]);
        if (kind == Draw::normal) {  // by Box and Muller, two from each pair of words
          if (i % 2 == 0) {
            radius = std::sqrt(-2 * std::log(value));
            angle = 2 * std::numbers::pi_v<float> * unit(words[i + 1]);
          }
          value = radius * (i % 2 ? std::cos(angle) : std::sin(angle));
        }
        static_cast<float *>(result.mutable_data_ptr())[at] = value;
      }
    }
  }
  return result;
}

}  // namespace redlab
