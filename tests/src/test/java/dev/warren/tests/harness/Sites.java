package dev.warren.tests.harness;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.extension.AfterAllCallback;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;

/** Makes single nodes that a class's tests share. A failed test shows what they printed. */
public final class Sites implements AfterEachCallback, AfterAllCallback {
  private final List<WarrenProcess> sites = new ArrayList<>();

  /** Not yet started. */
  public WarrenProcess named(String name) {
    WarrenProcess site = WarrenProcesses.create().withSettings("cluster_name = " + name);

    sites.add(site);
    return site;
  }

  @Override
  public void afterEach(ExtensionContext context) throws IOException {
    if (context.getExecutionException().isPresent()) {
      for (WarrenProcess site : sites) {
        site.printEveryOutput();
      }
    }
  }

  @Override
  public void afterAll(ExtensionContext context) throws IOException {
    for (WarrenProcess site : sites) {
      site.close();
    }
    sites.clear();
  }
}
