// SPDX-License-Identifier: GPL-2.0-only

#ifndef FDD_CONTROL_CHANNEL_H
#define FDD_CONTROL_CHANNEL_H

#include <algorithm>
#include <memory>
#include <optional>
#include <tuple>
#include <utility>
#include <vector>

namespace ns3::fddmimo
{

/// The undelivered messages of one direction of a ControlChannel: one queue for each message type.
template <typename... Message>
using Messages = std::tuple<std::vector<Message>...>;

/**
 * One end of a ControlChannel. It can send only the message types of `Sent`, and receive only those
 * of `Received`. Neither end can access a message between Send() and Receive().
 */
template <typename Sent, typename Received>
class ControlEndpoint
{
  public:
    /// Create an endpoint without a channel, which must not send or receive.
    ControlEndpoint() = default;

    /// Send `message` to the other end, which may receive it immediately.
    template <typename Message>
    void Send(Message message) const
    {
        std::get<std::vector<Message>>(*m_sentQueues).push_back(std::move(message));
    }

    /// @return The oldest message of this type for which `isDue` is true, removed from the channel.
    template <typename Message, typename Predicate>
    std::optional<Message> Receive(const Predicate& isDue) const
    {
        auto& queue = std::get<std::vector<Message>>(*m_receivedQueues);
        const auto messageIt = std::ranges::find_if(queue, isDue);
        if (messageIt == queue.end())
        {
            return std::nullopt;
        }
        std::optional<Message> message(std::move(*messageIt));
        queue.erase(messageIt);
        return message;
    }

    /// @return The oldest message of this type, removed from the channel.
    template <typename Message>
    std::optional<Message> Receive() const
    {
        return Receive<Message>([](const Message& /*message*/) { return true; });
    }

    /**
     * Remove all messages of this type, and set `latest` to the last of them.
     * @return Whether there was any message.
     */
    template <typename Message>
    bool ReceiveLatest(Message& latest) const
    {
        auto& queue = std::get<std::vector<Message>>(*m_receivedQueues);
        if (queue.empty())
        {
            return false;
        }
        latest = std::move(queue.back());
        queue.clear();
        return true;
    }

  private:
    template <typename Forward, typename Reverse>
    friend class ControlChannel;

    /// Attach to the queues of a channel.
    ControlEndpoint(std::shared_ptr<Sent> sentQueues, std::shared_ptr<Received> receivedQueues)
        : m_sentQueues(std::move(sentQueues)),
          m_receivedQueues(std::move(receivedQueues))
    {
    }

    std::shared_ptr<Sent> m_sentQueues;         ///< Messages to the other end
    std::shared_ptr<Received> m_receivedQueues; ///< Messages from the other end
};

/**
 * A channel for typed control messages between two nodes. The tx end sends the message types of
 * `Forward`, and the rx end those of `Reverse`. The queues exist as long as either end does.
 *
 * The channel itself has no delay or errors. A message that has them contains its arrival time, or
 * refers to the Transmission that the receiver's PHY must decode.
 */
template <typename Forward, typename Reverse>
class ControlChannel
{
  public:
    using TxEnd = ControlEndpoint<Forward, Reverse>; ///< End of the array, or of a HARQ sender
    using RxEnd = ControlEndpoint<Reverse, Forward>; ///< End of the user, or of a HARQ receiver

    /// @return The end that sends the `Forward` messages.
    TxEnd GetTxEnd() const
    {
        return {{m_queues, &m_queues->first}, {m_queues, &m_queues->second}};
    }

    /// @return The end that sends the `Reverse` messages.
    RxEnd GetRxEnd() const
    {
        return {{m_queues, &m_queues->second}, {m_queues, &m_queues->first}};
    }

  private:
    /// Undelivered messages of both directions
    std::shared_ptr<std::pair<Forward, Reverse>> m_queues{
        std::make_shared<std::pair<Forward, Reverse>>()};
};

} // namespace ns3::fddmimo

#endif // FDD_CONTROL_CHANNEL_H
