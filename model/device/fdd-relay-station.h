// SPDX-License-Identifier: GPL-2.0-only

#ifndef FDD_RELAY_STATION_H
#define FDD_RELAY_STATION_H

#include "fdd-radio-owner.h"

#include "ns3/fdd-amplify.h"
#include "ns3/fdd-records.h"
#include "ns3/traced-callback.h"

namespace ns3::fddmimo
{

class RelayMac;
class Repeater;
struct CellComponents;
struct RelayStack;

/**
 * A half-duplex relay or a repeater, with one PHY for each band on which it forwards. It does not
 * queue packets.
 */
class RelayStation : public Object, public RadioOwner
{
  public:
    /// @return The type's TypeId.
    static TypeId GetTypeId();

    RelayStation();
    ~RelayStation() override;

    /// Set the node, which determines the relay's position.
    void SetNode(Ptr<Node> node)
    {
        m_node = node;
    }

    /// @return The node of the relay.
    Ptr<Node> GetNode() const
    {
        return m_node;
    }

    /**
     * Start the relay on the medium of `components`.
     * @return The new layers, which this object owns.
     */
    RelayStack StartStack(const CellComponents& components, uint64_t seed);

    using RepeatCallback = void (*)(const RepeaterRecord&); ///< Signature of the trace Repeat

    /// @return The attribute Gain.
    RelayGain GetGainMode() const
    {
        return m_gainMode;
    }

    /// @return The attribute Mode.
    RelayMode GetMode() const
    {
        return m_mode;
    }

  private:
    void DoDispose() override;

    /// @return A MAC for `phy`: with JSDM in a cell, or with a single beam on a relay link.
    std::unique_ptr<RelayMac> CreateMac(Phy& phy, CellComponents components, uint64_t seed);

    Ptr<Node> m_node;                                    ///< Node of the relay
    RelayGain m_gainMode{RelayGain::VARIABLE};           ///< Attribute Gain
    RelayMode m_mode{RelayMode::AMPLIFY};                ///< Attribute Mode
    double m_maxGainDb{0};                               ///< Attribute MaxGain
    double m_isolationDb{0};                             ///< Attribute Isolation
    Ptr<Object> m_feedback;                              ///< Attribute Feedback
    TracedCallback<const RepeaterRecord&> m_repeatTrace; ///< Trace Repeat
    /// Design trace required by JsdmBeamformer; not exposed, because the ports are fixed
    TracedCallback<const std::vector<uint32_t>&> m_designTrace;
    std::vector<std::unique_ptr<Repeater>> m_repeaters; ///< One for each medium, in the mode REPEAT
    std::vector<std::unique_ptr<RelayMac>> m_macs;      ///< One for each medium, if half-duplex
};

} // namespace ns3::fddmimo

#endif // FDD_RELAY_STATION_H
