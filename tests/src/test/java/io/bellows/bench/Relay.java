package io.bellows.bench;

import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.concurrent.Callable;
import java.util.concurrent.FutureTask;

/** Passes every connection to one loopback address on to another port of it. */
final class Relay implements AutoCloseable {
    private final ServerSocket server = new ServerSocket();

    Relay(String address, int port, int toPort) throws IOException {
        server.setReuseAddress(true);
        server.bind(new InetSocketAddress(address, port));
        untilClosed(() -> {
            while (true) {
                Socket caller = server.accept();
                untilClosed(() -> {
                    try (caller;
                            Socket callee = new Socket(address, toPort)) {
                        untilClosed(() -> copy(callee, caller));
                        return copy(caller, callee);
                    }
                });
            }
        });
    }

    private static long copy(Socket from, Socket to) throws IOException {
        try (to) {
            return from.getInputStream().transferTo(to.getOutputStream());
        }
    }

    /** The task ends when one of its sockets is closed, and nobody needs to hear of that. */
    private static void untilClosed(Callable<Long> task) {
        Thread thread = new Thread(new FutureTask<>(task));
        thread.setDaemon(true);
        thread.start();
    }

    @Override
    public void close() throws IOException {
        server.close();
    }
}
