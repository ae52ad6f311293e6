// SPDX-License-Identifier: GPL-2.0-only

#include "fdd-neural-selector.h"

#include "fdd-search-selectors.h"
#include "fdd-tuple-search.h"

#include "ns3/fdd-attributes.h"
#include "ns3/fdd-random.h"
#include "ns3/fdd-units.h"
#include "ns3/fdd-workers.h"
#include "ns3/string.h"

namespace ns3::fddmimo
{

NS_OBJECT_ENSURE_REGISTERED(NeuralSelector);

namespace
{

constexpr int MAX_PASS_COUNT = 4;
} // namespace

TypeId
NeuralSelector::GetTypeId()
{
    static TypeId tid =
        TypeId("ns3::fddmimo::NeuralSelector")
            .SetParent<DimensionSelector>()
            .SetGroupName("FddMimo")
            .AddConstructor<NeuralSelector>()
            .AddAttribute("Weights",
                          "Path of the weight file. If empty, the built-in weights are used.",
                          StringValue(""),
                          Fixed(MakeStringAccessor(&NeuralSelector::m_weightsPath)),
                          MakeStringChecker())
            .AddTraceSource("LeftToSearch",
                            "The reason why a cell is outside the training range, fired when the "
                            "selection falls back to SearchSelector.",
                            MakeTraceSourceAccessor(&NeuralSelector::m_searchFallbackTrace),
                            "ns3::fddmimo::NeuralSelector::LeftToSearchCallback");
    return tid;
}

std::string
NeuralSelector::FindRangeViolation(const DimensionProblem& problem) const
{
    std::string violation;
    const auto checkRange =
        [&](const char* description, double value, double minValue, double maxValue) {
            if (violation.empty() && !(value >= minValue && value <= maxValue))
            {
                violation = Concatenate(description,
                                        " is ",
                                        value,
                                        ", but the network is trained from ",
                                        minValue,
                                        " to ",
                                        maxValue);
            }
        };
    checkRange("the number of bits", problem.csi.bits, m_model->bitRange[0], m_model->bitRange[1]);
    checkRange("the correlation of the CSI", problem.csi.correlation, 1, 1);
    const CellStatistics& cell = problem.cell;
    const auto getStreamCount = [&](size_t g) {
        return std::min(cell.groups[g].users, cell.GetRange(g).most);
    };
    double totalStreamCount = 0;
    for (size_t g = 0; g < cell.groups.size(); ++g)
    {
        totalStreamCount += getStreamCount(g);
    }
    for (size_t g = 0; g < cell.groups.size(); ++g)
    {
        checkRange("a group's number of users", getStreamCount(g), 0, m_model->maxUserCount);
        checkRange("a group's number of dimensions",
                   cell.GetRange(g).most,
                   0,
                   m_model->maxDimension);
        checkRange("a stream's SNR in dB",
                   ToDb(problem.snr * cell.groups[g].gain / totalStreamCount),
                   m_model->gammaRangeDb[0],
                   m_model->gammaRangeDb[1]);
    }
    return violation;
}

Dimensions
NeuralSelector::Select(const DimensionProblem& problem)
{
    if (!m_model)
    {
        const WeightFile file =
            WeightFile::Load(m_weightsPath, Concatenate(PURPOSE, ".safetensors"));
        file.RequireMetadata("purpose", PURPOSE);
        m_model = {file.GetNetwork("", GroupRateApproximation::FEATURE_COUNT, 1),
                   file.GetMetadataNumbers("bits", 2),
                   file.GetMetadataNumbers("gamma_db", 2),
                   file.GetMetadataNumbers("most_users", 1)[0],
                   file.GetMetadataNumbers("most_dimensions", 1)[0]};
    }
    const Candidates candidates = ListAllCandidates(problem.cell);
    CandidateIndices choice(candidates.size(), 0);
    if (CountTuples(candidates) == 1)
    {
        return ToDimensions(candidates, choice);
    }
    if (const std::string violation = FindRangeViolation(problem); !violation.empty())
    {
        InOrder([this, violation] { m_searchFallbackTrace(violation); });
        return CreateObjectLocked<SearchSelector>()->Select(problem);
    }

    const CellRateApproximation approximation(problem.cell, problem.csi.bits, candidates);
    bool areGroupsCoupled = false;
    for (size_t pairIndex = 0; pairIndex < choice.size() * choice.size(); ++pairIndex)
    {
        areGroupsCoupled =
            areGroupsCoupled || approximation.HasSignificantCoupling(pairIndex / choice.size(),
                                                                     pairIndex % choice.size(),
                                                                     problem.snr);
    }
    bool hasChanged = true;
    for (int pass = 0; hasChanged && pass < (areGroupsCoupled ? MAX_PASS_COUNT : 1); ++pass)
    {
        hasChanged = false;
        for (size_t g = 0; g < choice.size(); ++g)
        {
            hasChanged |=
                candidates[g].size() > 1 &&
                OptimiseGroup(approximation, problem.snr, g, std::ssize(candidates[g]), choice);
        }
    }
    return ToDimensions(candidates, choice);
}

bool
NeuralSelector::OptimiseGroup(const CellRateApproximation& approximation,
                              double snr,
                              size_t groupIndex,
                              Index candidateCount,
                              CandidateIndices& choice)
{
    const uint32_t previousCandidate = choice[groupIndex];
    FloatMatrix features(GroupRateApproximation::FEATURE_COUNT, candidateCount);
    Eigen::ArrayXd approximateRates(candidateCount);
    Eigen::ArrayXd sumRates = Eigen::ArrayXd::Zero(candidateCount);
    for (size_t affectedGroupIndex = 0; affectedGroupIndex < choice.size(); ++affectedGroupIndex)
    {
        if (affectedGroupIndex != groupIndex &&
            !approximation.HasSignificantCoupling(groupIndex, affectedGroupIndex, snr))
        {
            continue;
        }
        for (choice[groupIndex] = 0; choice[groupIndex] < candidateCount; ++choice[groupIndex])
        {
            approximateRates[choice[groupIndex]] =
                approximation.ComputeRateAndFeatures(affectedGroupIndex,
                                                     choice,
                                                     snr,
                                                     features.col(choice[groupIndex]));
        }
        sumRates += approximation.GetStreamCount(affectedGroupIndex) * approximateRates *
                    m_inference.Run(m_model->network, features)
                        .row(0)
                        .transpose()
                        .array()
                        .exp()
                        .cast<double>();
    }
    Require(sumRates.allFinite(), "weight file '", m_weightsPath, "': the network overflows");
    sumRates.maxCoeff(&choice[groupIndex]);
    return choice[groupIndex] != previousCandidate;
}

} // namespace ns3::fddmimo
