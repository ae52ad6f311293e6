// SPDX-License-Identifier: GPL-2.0-only

#include "fdd-dimension-selector.h"

#include "ns3/fdd-attributes.h"
#include "ns3/fdd-parse.h"
#include "ns3/fdd-require.h"
#include "ns3/string.h"
#include "ns3/uinteger.h"

#include <algorithm>

namespace ns3::fddmimo
{

NS_OBJECT_ENSURE_REGISTERED(DimensionSelector);
NS_OBJECT_ENSURE_REGISTERED(FixedSelector);
NS_OBJECT_ENSURE_REGISTERED(FullRankSelector);

TypeId
DimensionSelector::GetTypeId()
{
    static TypeId tid =
        TypeId("ns3::fddmimo::DimensionSelector").SetParent<Object>().SetGroupName("FddMimo");
    return tid;
}

bool
DimensionSelector::DependsOnDoppler() const
{
    return false;
}

TypeId
FixedSelector::GetTypeId()
{
    static TypeId tid =
        TypeId("ns3::fddmimo::FixedSelector")
            .SetParent<DimensionSelector>()
            .SetGroupName("FddMimo")
            .AddConstructor<FixedSelector>()
            .AddAttribute(
                "Dimension",
                "Dimension of every group, limited to each group's maximum feasible dimension.",
                UintegerValue(8),
                Fixed(MakeUintegerAccessor(&FixedSelector::m_dimension)),
                MakeUintegerChecker<uint32_t>(1, MAX_ANTENNAS))
            .AddAttribute("Dimensions",
                          "Exact dimension of each configured group, such as 8,10,8. If set, it "
                          "overrides Dimension.",
                          StringValue(""),
                          Fixed(MakeStringAccessor(&FixedSelector::m_dimensionList)),
                          MakeStringChecker());
    return tid;
}

Dimensions
FixedSelector::Select(const DimensionProblem& problem)
{
    const CellStatistics& cell = problem.cell;
    Dimensions dimensions;
    if (m_dimensionList.empty())
    {
        RequireInRange("FixedSelector::Dimension (fixed:N)",
                       m_dimension,
                       1,
                       static_cast<double>(cell.outerBeams[0].beams.rows()));
        for (size_t g = 0; g < cell.groups.size(); ++g)
        {
            dimensions.push_back(std::min(m_dimension, cell.GetRange(g).most));
        }
        return dimensions;
    }

    constexpr const char* SETTING_NAME = "FixedSelector::Dimensions (dims)";
    const auto entries = SplitList(SETTING_NAME, m_dimensionList);
    for (size_t g = 0; g < cell.groups.size(); ++g)
    {
        const UserGroup& group = cell.groups[g];
        Require(!group.labels.empty(),
                SETTING_NAME,
                " is ",
                m_dimensionList,
                ", but no groups are configured; use Dimension (fixed:N)");
        uint32_t configuredDimension = 0;
        for (const uint32_t groupLabel : group.labels)
        {
            Require(groupLabel < entries.size(),
                    SETTING_NAME,
                    " is ",
                    m_dimensionList,
                    ", which has no entry for group ",
                    groupLabel);
            configuredDimension += ParseCount(SETTING_NAME, entries[groupLabel], MAX_ANTENNAS);
        }
        // A merged group uses the sum of its entries, limited to its maximum feasible dimension.
        const bool isExact = group.labels.size() == 1 && group.users > 0;
        dimensions.push_back(isExact ? configuredDimension
                                     : std::min(configuredDimension, cell.GetRange(g).most));
    }
    cell.ValidateDimensions(dimensions);
    return dimensions;
}

TypeId
FullRankSelector::GetTypeId()
{
    static TypeId tid = TypeId("ns3::fddmimo::FullRankSelector")
                            .SetParent<DimensionSelector>()
                            .SetGroupName("FddMimo")
                            .AddConstructor<FullRankSelector>();
    return tid;
}

Dimensions
FullRankSelector::Select(const DimensionProblem& problem)
{
    Dimensions dimensions;
    for (size_t g = 0; g < problem.cell.groups.size(); ++g)
    {
        dimensions.push_back(problem.cell.GetRange(g).most);
    }
    return dimensions;
}

} // namespace ns3::fddmimo
