// SPDX-License-Identifier: GPL-2.0-only

#include "fdd-identity-precoder.h"

#include "ns3/fdd-attributes.h"
#include "ns3/fdd-require.h"
#include "ns3/uinteger.h"

namespace ns3::fddmimo
{

NS_OBJECT_ENSURE_REGISTERED(IdentityPrecoder);

TypeId
IdentityPrecoder::GetTypeId()
{
    static TypeId tid =
        TypeId("ns3::fddmimo::IdentityPrecoder")
            .SetParent<OuterPrecoder>()
            .SetGroupName("FddMimo")
            .AddConstructor<IdentityPrecoder>()
            .AddAttribute("Ports",
                          "Maximum number of antenna ports. A larger array is partitioned into "
                          "equal sub-arrays, one per port.",
                          UintegerValue(32),
                          Fixed(MakeUintegerAccessor(&IdentityPrecoder::m_maxPortCount)),
                          MakeUintegerChecker<uint32_t>(2, MAX_ANTENNAS));
    return tid;
}

std::optional<ArrayLayout>
IdentityPrecoder::ConfigureFixedPorts(const ArrayLayout& arrayLayout)
{
    RequireInRange("the number of antennas (Antennas)",
                   arrayLayout.GetAntennaCount(),
                   1,
                   MAX_ANTENNAS);
    ArrayLayout portLayout{1, 1, arrayLayout.polarisationCount};
    for (ArrayLayout candidateLayout = portLayout;
         candidateLayout.columnCount <= arrayLayout.columnCount;
         ++candidateLayout.columnCount)
    {
        for (candidateLayout.rowCount = 1; candidateLayout.rowCount <= arrayLayout.rowCount;
             ++candidateLayout.rowCount)
        {
            const bool dividesEvenly = arrayLayout.columnCount % candidateLayout.columnCount == 0 &&
                                       arrayLayout.rowCount % candidateLayout.rowCount == 0;
            portLayout = dividesEvenly && candidateLayout.GetAntennaCount() <= m_maxPortCount &&
                                 candidateLayout.GetAntennaCount() >= portLayout.GetAntennaCount()
                             ? candidateLayout
                             : portLayout;
        }
    }

    const uint32_t columnsPerPort = arrayLayout.columnCount / portLayout.columnCount;
    const uint32_t rowsPerPort = arrayLayout.rowCount / portLayout.rowCount;
    m_portMapping.setZero(arrayLayout.GetAntennaCount(), portLayout.GetAntennaCount());
    for (uint32_t antenna = 0; antenna < arrayLayout.GetAntennaCount(); ++antenna)
    {
        const uint32_t column = antenna % arrayLayout.columnCount;
        const uint32_t row = antenna / arrayLayout.columnCount % arrayLayout.rowCount;
        const uint32_t polarisation = antenna / arrayLayout.columnCount / arrayLayout.rowCount;
        m_portMapping(antenna,
                      (polarisation * portLayout.columnCount + column / columnsPerPort) *
                              portLayout.rowCount +
                          row / rowsPerPort) = 1 / std::sqrt(columnsPerPort * rowsPerPort);
    }
    return portLayout;
}

std::vector<OuterBeams>
IdentityPrecoder::Design(std::span<const UserGroup> groups)
{
    Require(groups.size() == 1 && groups[0].covariance.vectors.rows() == m_portMapping.rows(),
            "the IdentityPrecoder requires exactly one group, on the array passed to "
            "ConfigureFixedPorts()");
    return {
        {m_portMapping, ComputeBeamPowers(m_portMapping, groups[0].covariance.ComputeFactor())}};
}

} // namespace ns3::fddmimo
