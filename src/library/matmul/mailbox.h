// How the vector cores of a block get work done by its cube core.
#pragma once

#include <deque>

#include "library/matmul/problem.h"

namespace belay::matmul {

using Work = std::function<void(Core&)>;

struct Reply {
    bool done = false;
    machine::Handoff handoff;
};
using Ticket = std::shared_ptr<Reply>;

enum class Turn : uint8_t {
    Plain,
    Hold,   // leaves a result in L0C, so the cube core serves nobody else until the same sender's next request
    Joint,  // waits until every vector core has sent one, and then the first one's work stands for all
    Leave,
};

class Mailbox {
public:
    static Mailbox& of(Core& core) { return core.block().state.get<Mailbox>(); }

    // On the cube core. The hooks are its own build of each object's callbacks.
    void open(std::span<const Hooks> hooks);
    void serve(Core& cube);
    // Does `work` as the answer to one Joint request of each vector core.
    void serveJoint(Core& cube, const Work& work);

    // On a vector core. Joining waits for the cube core to open.
    std::span<const Hooks> join(Core& vector);
    bool joined(const Core& vector) const { return clients_[vector.place().subBlock].joined; }
    Ticket post(Core& vector, Turn turn, Work work);
    static void await(Core& vector, const Ticket& ticket);
    void awaitAll(Core& vector);
    // What the pipe has been given so far comes before the result of the next request, which may overwrite it.
    void release(Core& vector, machine::Pipe pipe);

private:
    struct Request {
        Turn turn;
        Work work;
        const char* api;
        machine::CallSite site;
        machine::Handoff sent;
        std::shared_ptr<machine::Handoff> released;
        Ticket reply;
    };
    struct Client {
        std::deque<Request> requests;
        uint32_t sessions = 0;
        bool joined = false;
        bool left = false;
        Ticket last;
        std::shared_ptr<machine::Handoff> released;
    };

    std::span<Client> clientsOf(const Core& cube);
    bool allWantJointWork(const Core& cube);
    Client* nextClient(const Core& cube);
    static void answer(Core& cube, std::span<Client> senders, const Work& work);

    Client clients_[2];
    Client* current_ = clients_;
    bool held_ = false;
    uint32_t sessions_ = 0;
    std::vector<Hooks> hooks_;
};

}  // namespace belay::matmul
