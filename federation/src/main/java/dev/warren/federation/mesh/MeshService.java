package dev.warren.federation.mesh;

import java.util.concurrent.CompletableFuture;

/**
 * Answers one kind of question that mesh peers ask. It starts on the link's thread, and must not
 * wait.
 */
public interface MeshService {
  CompletableFuture<byte[]> answer(MeshCaller caller, byte[] question);
}
