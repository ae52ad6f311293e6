// SPDX-License-Identifier: GPL-2.0-only

#include "fdd-rvq-distribution.h"

#include <algorithm>
#include <boost/math/special_functions/beta.hpp>

namespace ns3::fddmimo
{

double
ComputeMeanRvqError(uint32_t dimensionCount, double bitCount)
{
    if (dimensionCount < 2)
    {
        return 0;
    }
    const double codebookSize = std::exp2(bitCount);
    return codebookSize * boost::math::beta(codebookSize, dimensionCount / (dimensionCount - 1.0));
}

Lanes
SampleRvqLogError(const Lanes& uniformSamples, double bitCount)
{
    // Z^(s-1) = 1 - U^(2^-B)
    const Lanes exponent =
        uniformSamples.log() * static_cast<float>(std::exp2(-std::min(bitCount, 64.0)));
    return (-exponent.expm1()).max(1e-37F).log();
}

void
SampleRvqCodeword(std::span<const ComplexLanes> w,
                  const ComplexLanes* gaussianSamples,
                  const Lanes& logError,
                  ComplexLanes* codeword)
{
    const size_t dimensionCount = w.size();
    if (dimensionCount == 1)
    {
        codeword[0] = {Lanes::Ones(), Lanes::Zero()};
        return;
    }
    const Lanes error = (logError / static_cast<float>(dimensionCount - 1)).exp().min(1.0F);
    const Lanes power = ComputeSquaredNorm(w.data(), dimensionCount);
    const ComplexLanes projection = ComputeInnerProduct(w.data(), gaussianSamples, dimensionCount)
                                        .MultiplyByReal(Lanes(-power.inverse()));
    std::copy_n(gaussianSamples, dimensionCount, codeword);
    AddScaledVector(codeword, w.data(), projection, dimensionCount);

    const Lanes orthogonalScale = (error / ComputeSquaredNorm(codeword, dimensionCount)).sqrt();
    const Lanes parallelScale = ((1.0F - error) / power).sqrt();
    for (size_t i = 0; i < dimensionCount; ++i)
    {
        codeword[i] = {orthogonalScale * codeword[i].re + parallelScale * w[i].re,
                       orthogonalScale * codeword[i].im + parallelScale * w[i].im};
    }
}

} // namespace ns3::fddmimo
