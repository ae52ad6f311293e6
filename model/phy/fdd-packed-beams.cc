// SPDX-License-Identifier: GPL-2.0-only

#include "fdd-packed-beams.h"

namespace ns3::fddmimo
{

void
PackedBeams::SetBeams(const ComplexMatrix& beams, std::span<const Transmission::Stream> streams)
{
    m_antennaCount = beams.rows();
    constexpr Index MULTIPLE = PaddedProduct::ROW_MULTIPLE;
    m_rowCount = (beams.cols() + MULTIPLE - 1) / MULTIPLE * MULTIPLE;
    auto transposedBeams = MapScratch(m_entries, m_rowCount, m_antennaCount);
    transposedBeams.setZero();
    for (Index stream = 0; stream < beams.cols(); ++stream)
    {
        const double amplitude = std::sqrt(streams[stream].power);
        for (Index antenna = 0; antenna < m_antennaCount; ++antenna)
        {
            ConvertEntries(&beams(antenna, stream),
                           1,
                           amplitude,
                           &transposedBeams(stream, antenna));
        }
    }
}

} // namespace ns3::fddmimo
