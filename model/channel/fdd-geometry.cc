// SPDX-License-Identifier: GPL-2.0-only

#include "fdd-geometry.h"

#include "ns3/fdd-require.h"
#include "ns3/fdd-units.h"

namespace ns3::fddmimo
{

void
AntennaArray::Validate() const
{
    RequireInRange("the number of antennas (Antennas)", antennas, 1, MAX_ANTENNAS);
    RequireInRange("AntennaSpacing", spacing, 0.01, 10, " wavelengths");
    RequireInRange("Bearing", ToDegrees(bearing), -360, 360, " degrees");
}

ArrayLayout
ArrayLayout::FromAntennaCount(uint32_t antennaCount,
                              uint32_t rowCount,
                              bool isDualPolarised,
                              const char* modelName)
{
    const uint32_t polarisationCount = isDualPolarised ? 2 : 1;
    const uint32_t positionCount = antennaCount / polarisationCount;
    uint32_t selectedRowCount = std::max(rowCount, 1U);
    for (uint32_t candidateRowCount = 2;
         rowCount == 0 && 2 * candidateRowCount * candidateRowCount <= positionCount;
         ++candidateRowCount)
    {
        selectedRowCount =
            positionCount % candidateRowCount == 0 ? candidateRowCount : selectedRowCount;
    }
    Require(antennaCount % (selectedRowCount * polarisationCount) == 0,
            antennaCount,
            " antennas do not fill ",
            selectedRowCount,
            " rows of ",
            polarisationCount,
            " polarisations; see ",
            modelName,
            "::Rows and DualPolarised");
    return {positionCount / selectedRowCount, selectedRowCount, polarisationCount};
}

ArrayLayout
ArrayLayout::SplitIntoPolarisations() const
{
    if (polarisationCount == 2)
    {
        return *this;
    }
    if (rowCount % 2 == 0)
    {
        return {columnCount, rowCount / 2, 2, ROWS};
    }
    return rowCount == 1 && columnCount % 2 == 0 ? ArrayLayout{columnCount / 2, 1, 2, COLUMNS}
                                                 : ArrayLayout{columnCount, rowCount, 1};
}

ArrayLayout
ArrayLayout::GetUnsplitLayout() const
{
    return splitAxis == NONE ? *this
                             : ArrayLayout{columnCount * (splitAxis == COLUMNS ? 2 : 1),
                                           rowCount * (splitAxis == ROWS ? 2 : 1)};
}

uint32_t
ArrayLayout::GetAntennaCount() const
{
    return columnCount * rowCount * polarisationCount;
}

void
AngularSector::Validate() const
{
    RequireInRange("the centre of an angular sector (centres)",
                   ToDegrees(centre),
                   -360,
                   360,
                   " degrees");
    RequireInRange("the spread of an angular sector (spreads)",
                   ToDegrees(spread),
                   0,
                   180,
                   " degrees");
}

AngularSector
PinnedGroup::GetSector() const
{
    const AngularSector sector{Radians(centreDeg), Radians(spreadDeg)};
    sector.Validate();
    return sector;
}

} // namespace ns3::fddmimo
