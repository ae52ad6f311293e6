// SPDX-License-Identifier: GPL-2.0-only

#ifndef FDD_UCI_RECEIVER_H
#define FDD_UCI_RECEIVER_H

#include "fdd-block-error-model.h"
#include "fdd-phy.h"

namespace ns3::fddmimo
{

/// Receives one link's uplink control information (UCI), and draws its losses and bit errors.
class UciReceiver
{
  public:
    /// The result of receiving one transmission.
    struct Result
    {
        double sinr;                          ///< Linear effective SINR
        std::optional<ReportEvent> lossEvent; ///< Cause of the loss, if the UCI is not decoded
    };

    /// `phy` must outlive this object. `seed` determines the losses and bit errors.
    UciReceiver(Phy& phy, Ptr<const BlockErrorModel> errorModel, uint64_t seed);

    /**
     * Receive `codedBitCount` bits at `mcs`. They are lost if decoding fails, and also with the
     * probability `lossRate`.
     */
    Result ReceiveUci(const Transmission& transmission,
                      const Mcs& mcs,
                      uint32_t codedBitCount,
                      double lossRate);

    /// @return The indices of the undetected errors among `bitCount` bits, in ascending order.
    std::vector<size_t> DrawBitErrors(size_t bitCount, double bitErrorRate);

  private:
    Phy& m_phy;                               ///< Radio of the receiving array
    Ptr<const BlockErrorModel> m_errorModel;  ///< Model of the decoding failures
    Random m_random;                          ///< Generator of the losses and bit errors
    std::vector<LayerReception> m_receptions; ///< Scratch buffer: receptions of one transmission
};

} // namespace ns3::fddmimo

#endif // FDD_UCI_RECEIVER_H
