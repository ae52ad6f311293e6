// SPDX-License-Identifier: GPL-2.0-only

#include "fdd-scheme-precoding.h"

#include "ns3/fdd-feedback-scheme.h"
#include "ns3/fdd-inner-precoder.h"
#include "ns3/fdd-random.h"

namespace ns3::fddmimo
{

namespace
{

/// The feedback links of one group.
struct GroupLinks
{
    RealVector amplitudes;
    std::vector<std::unique_ptr<FeedbackEncoder>> encoders;
    std::vector<std::unique_ptr<FeedbackDecoder>> decoders;
};

struct PrecodingState
{
    std::vector<GroupLinks> groups;
    Ptr<ZeroForcingPrecoder> precoder{CreateObject<ZeroForcingPrecoder>()};
    ReportStamp stamp;
};

void
PrecodeGroup(PrecodingState& state,
             size_t group,
             const ComplexLanes* whitenedChannels,
             ComplexLanes* beamLanes)
{
    const GroupLinks& links = state.groups[group];
    const Index dimension = links.amplitudes.size();
    const auto userCount = std::ssize(links.encoders);
    SubbandChannels pilots{ComplexMatrix(1, dimension)};
    ComplexMatrix estimates(dimension, userCount);
    ComplexMatrix beams(dimension, userCount);
    const std::vector<double> impairments(userCount);
    for (int lane = 0; lane < LANE_COUNT; ++lane)
    {
        for (Index k = 0; k < userCount; ++k)
        {
            for (Index i = 0; i < dimension; ++i)
            {
                const ComplexLanes& whitenedEntry = whitenedChannels[k * dimension + i];
                pilots[0](i) =
                    links.amplitudes[i] * Complex(whitenedEntry.re[lane], -whitenedEntry.im[lane]);
            }
            links.decoders[k]->Decode(links.encoders[k]->Encode({pilots, state.stamp}).value(),
                                      state.stamp);
            estimates.col(k) =
                links.decoders[k]->GetEstimate(state.stamp.time).channels[0].adjoint();
        }
        state.precoder->Precode(estimates, impairments, beams);
        for (Index i = 0; i < beams.size(); ++i)
        {
            beamLanes[i].re[lane] = static_cast<float>(beams(i).real());
            beamLanes[i].im[lane] = static_cast<float>(beams(i).imag());
        }
    }
}

} // namespace

SinrSampler::Precoding
MakeSchemePrecoding(const CellStatistics& cell,
                    const Dimensions& dimensions,
                    FeedbackScheme& scheme,
                    uint64_t seed)
{
    const auto state = std::make_shared<PrecodingState>();
    Random random(seed);
    for (size_t g = 0; g < dimensions.size(); ++g)
    {
        const RealVector eigenvalues = cell.outerBeams[g].eigenvalues.head(dimensions[g]);
        GroupLinks& links = state->groups.emplace_back();
        links.amplitudes = eigenvalues.cwiseSqrt();
        FeedbackContext context{.statistics = std::make_shared<PortStatistics>(eigenvalues),
                                .commonSeed = seed};
        for (uint32_t k = 0; k < std::min(cell.groups[g].users, dimensions[g]); ++k)
        {
            context.linkSeed = random.Bits();
            links.encoders.push_back(scheme.CreateEncoder(context));
            links.decoders.push_back(scheme.CreateDecoder(context));
        }
    }
    return [state](size_t group, const ComplexLanes* whitenedChannels, ComplexLanes* beams) {
        PrecodeGroup(*state, group, whitenedChannels, beams);
    };
}

} // namespace ns3::fddmimo
