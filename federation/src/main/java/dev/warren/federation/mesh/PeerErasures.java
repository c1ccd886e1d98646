package dev.warren.federation.mesh;

import dev.warren.broker.erasure.ErasureService;
import dev.warren.broker.login.Undecided;
import dev.warren.broker.session.SessionContext;
import dev.warren.broker.topology.Change;
import dev.warren.broker.topology.ErasureRecord;
import dev.warren.broker.topology.ErasureRecords;
import dev.warren.codec.record.RecordCodec;
import dev.warren.queues.state.Erasure;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Carries out or refuses the erasures that a mesh peer asks for on one connection, and reports on
 * them.
 */
final class PeerErasures {
  private static final Logger LOG = LoggerFactory.getLogger(PeerErasures.class);

  /** Reports share an update's frame with much else. */
  private static final int REPORT_BYTES = 6 << 10;

  private final Site site;
  private final MeshCaller caller;
  private final SessionContext session;
  private final String peer;
  private final ErasureRecords records;
  private final Map<Long, Erasure> asked = new LinkedHashMap<>();

  PeerErasures(Site site, SessionContext session, MeshCaller caller) {
    this.caller = caller;
    this.site = site;
    this.session = session;
    this.peer = caller.site();
    this.records = session.services.topology().erasures();
  }

  /** Takes one of the peer's erasures, with its cutoff by this site's clock. */
  void note(Erasure erasure, boolean wanted) {
    asked.compute(erasure.id(), (id, former) -> wanted ? erasure : null);
  }

  /** Returns the changes that start the new ones, for what came through these exchanges. */
  List<Change> accept(List<String> exchanges) {
    if (asked.isEmpty() || !site.acceptsErasures()) {
      return List.of();
    }
    long nowMs = session.services.clock().millis();
    List<Change> changes = new ArrayList<>();
    int room = ErasureService.MAX_RUNNING - records.running().size();
    for (Erasure theirs : asked.values()) {
      if (records.get(theirs.id()) == null && changes.size() < room) {
        // Whatever the peer says, what is published here from now on must stay.
        long cutoffMs = theirs.dryRun() ? nowMs : Math.min(theirs.cutoffMs(), nowMs);
        changes.add(
            new Change.PutErasure(
                ErasureRecord.of(
                    theirs.upTo(cutoffMs).in(session.vhost.name(), peer, exchanges), "")));
        if (!theirs.dryRun()) {
          LOG.info("Site {} has asked for erasure {}", peer, theirs.name());
        }
      }
    }
    return changes;
  }

  /** Returns the next reports. If one is lost, the peer asks again on its next connection. */
  List<ErasureNews.Report> nextReports() {
    List<ErasureNews.Report> reports = new ArrayList<>();
    Iterator<Long> ids = asked.keySet().iterator();
    for (int bytes = 0; bytes < REPORT_BYTES && ids.hasNext(); ) {
      ErasureNews.Report report = reportOn(ids.next());
      if (report != null) {
        ids.remove();
        reports.add(report);
        bytes += RecordCodec.toBytes(report).length;
      }
    }
    return reports;
  }

  private ErasureNews.@Nullable Report reportOn(long id) {
    ErasureRecord record = records.get(id);
    if (record == null
        ? !site.acceptsErasures()
        : !peer.equals(record.erasure().origin())
            || !record.erasure().vhost().equals(session.vhost.name())) {
      return new ErasureNews.Report(id, true, List.of());
    }
    try {
      return record != null && record.isDone()
          ? new ErasureNews.Report(id, false, shownOf(record.counts()))
          : null;
    } catch (Undecided notYet) {
      // A later update finds the peer's rights known.
      return null;
    }
  }

  private boolean mayRead(ErasureRecord.Count count) {
    return count.isOfAnExchange()
        ? caller.mayRead(count.name(), "#")
        : caller.mayReadQueue(count.name());
  }

  /** Sums up the queues that the peer may not read, or for which a report has no room. */
  private List<ErasureRecord.Count> shownOf(List<ErasureRecord.Count> counts) {
    List<ErasureRecord.Count> shown = new ArrayList<>();
    long others = 0;
    int bytes = 0;
    for (ErasureRecord.Count count : counts) {
      if (count.name().isEmpty() || (bytes < REPORT_BYTES && mayRead(count))) {
        bytes += RecordCodec.toBytes(count).length;
        shown.add(count);
      } else {
        others += count.messages();
      }
    }
    if (others > 0) {
      shown.add(new ErasureRecord.Count("", "other-queues", "", others));
    }
    return shown;
  }
}
