#include "library/matmul/mailbox.h"

#include <algorithm>

namespace belay::matmul {

using machine::Pipe;

std::span<Mailbox::Client> Mailbox::clientsOf(const Core& cube) {
    return {clients_, cube.launch().kernel.type == device::KernelType::Mixed1To2 ? 2U : 1U};
}

bool Mailbox::allWantJointWork(const Core& cube) {
    return std::ranges::all_of(clientsOf(cube), [](const Client& client) {
        return !client.requests.empty() && client.requests.front().turn == Turn::Joint;
    });
}

// The cube core stays with one sender while it can, since its operands are in L1.
Mailbox::Client* Mailbox::nextClient(const Core& cube) {
    const auto ready = [&](const Client& client) {
        if (client.left || client.requests.empty()) return false;
        return client.requests.front().turn != Turn::Joint || allWantJointWork(cube);
    };
    if (ready(*current_)) return current_;
    const std::span<Client> clients = clientsOf(cube);
    const auto other = std::ranges::find_if(clients, ready);
    return held_ || other == clients.end() ? nullptr : &*other;
}

// The work is reported under the call that asked for it.
void Mailbox::answer(Core& cube, std::span<Client> senders, const Work& work) {
    const Request& first = senders.front().requests.front();
    const device::Routine routine(first.api, first.site);
    for (const Client& sender : senders) {
        const Request& request = sender.requests.front();
        cube.receive(Pipe::S, request.sent);
        if (request.released) cube.receive(Pipe::FIX, *request.released);
    }
    if (work) work(cube);
    cube.drain(Pipe::FIX);
    for (Client& sender : senders) {
        Reply& reply = *sender.requests.front().reply;
        cube.publish(Pipe::FIX, reply.handoff);
        reply.done = true;
        sender.requests.pop_front();
    }
}

void Mailbox::open(std::span<const Hooks> hooks) {
    hooks_.assign(hooks.begin(), hooks.end());
    ++sessions_;
}

void Mailbox::serve(Core& cube) {
    const std::span<Client> clients = clientsOf(cube);
    while (!std::ranges::all_of(clients, &Client::left)) {
        cube.waitUntil(
            [&] { return nextClient(cube) != nullptr; },
            [&] {
                return std::string(held_ ? "GetTensorC or End on the vector core that called Iterate"
                                         : "its vector cores to call Matmul or leave REGIST_MATMUL_OBJ's scope");
            });
        current_ = nextClient(cube);
        const Turn turn = current_->requests.front().turn;
        held_ = turn == Turn::Hold;
        current_->left = turn == Turn::Leave;
        const std::span<Client> senders = turn == Turn::Joint ? clients : std::span(current_, 1);
        answer(cube, senders, senders.front().requests.front().work);
    }
    for (Client& client : clients) client.left = false;
}

void Mailbox::serveJoint(Core& cube, const Work& work) {
    cube.waitUntil([&] { return allWantJointWork(cube); },
                   [] { return std::string("IterateAll on its vector cores"); });
    answer(cube, clientsOf(cube), work);
}

std::span<const Hooks> Mailbox::join(Core& vector) {
    Client& client = clients_[vector.place().subBlock];
    ++client.sessions;
    vector.waitUntil([&] { return sessions_ >= client.sessions; },
                     [] { return std::string("its cube core to reach REGIST_MATMUL_OBJ"); });
    client.joined = true;
    return hooks_;
}

// On the chip a request travels through MTE3, behind whatever the core has stored so far.
Ticket Mailbox::post(Core& vector, Turn turn, Work work) {
    Client& client = clients_[vector.place().subBlock];
    vector.drain(Pipe::MTE3);
    client.last = std::make_shared<Reply>();
    client.joined = turn != Turn::Leave;
    client.requests.push_back(
        {turn, std::move(work), vector.api(), vector.site(), {}, std::move(client.released), client.last});
    vector.publish(Pipe::MTE3, client.requests.back().sent);
    return client.last;
}

void Mailbox::await(Core& vector, const Ticket& ticket) {
    vector.waitUntil([&] { return ticket->done; }, [] { return std::string("its cube core to finish the product"); });
    vector.receive(Pipe::S, ticket->handoff);
}

void Mailbox::awaitAll(Core& vector) {
    if (const Ticket& last = clients_[vector.place().subBlock].last) await(vector, last);
}

void Mailbox::release(Core& vector, Pipe pipe) {
    std::shared_ptr<machine::Handoff>& released = clients_[vector.place().subBlock].released;
    vector.drain(pipe);
    if (!released) released = std::make_shared<machine::Handoff>();
    vector.publish(pipe, *released);
}

}  // namespace belay::matmul
