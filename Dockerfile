# See docs/containers.md.
FROM maven:3-eclipse-temurin-17 AS build
WORKDIR /src
COPY . .
RUN mvn -B -q -Dunchecked -Dmaven.test.skip -pl distribution -am package \
 && mkdir /opt/warren \
 && tar -xzf distribution/target/warren-*.tar.gz -C /opt/warren --strip-components=1

FROM eclipse-temurin:17-jre
COPY --from=build /opt/warren /opt/warren
COPY --from=rabbitmq:4.2-management /usr/local/bin/rabbitmqadmin /usr/local/libexec/
COPY distribution/src/image/ /usr/local/bin/
# /var/lib/rabbitmq is left out: it is used only if a volume is mounted there.
RUN groupadd --gid 10001 warren \
 && useradd --uid 10001 --gid warren --home-dir /var/lib/warren --no-create-home --shell /usr/sbin/nologin warren \
 && install -d -o warren -g warren -m 700 /var/lib/warren \
 && install -d /etc/warren/conf.d /var/cache/warren \
 && install -d -m 1777 /etc/rabbitmq /etc/rabbitmq/conf.d \
 && cp /opt/warren/conf/warren.conf /etc/warren/ \
 && for tool in rabbitmqctl rabbitmq-diagnostics rabbitmq-plugins rabbitmq-queues rabbitmq-upgrade; do \
      ln -s /opt/warren/bin/warren "/usr/local/bin/$tool"; \
    done
ENV PATH=/opt/warren/bin:$PATH \
    LANG=C.UTF-8 \
    RABBITMQ_ENABLED_PLUGINS_FILE=/etc/rabbitmq/enabled_plugins \
    WARREN_CONFIG=/etc/warren/warren.conf \
    WARREN_OPERATOR_FILE=/tmp/warren/operator \
    WARREN_CACHE_DIR=/var/cache/warren \
    WARREN_NO_REHEARSAL=1
WORKDIR /etc/warren
# So that even a container's first start is a quick one. The last command fails the build if the
# copied rabbitmqadmin does not run on this base image.
RUN warren --archive-classes && chmod -R a+rX /var/cache/warren && rabbitmqadmin --help >/dev/null

VOLUME /var/lib/warren
EXPOSE 5671 5672 15671 15672 15692 25672
HEALTHCHECK --interval=15s --timeout=10s --start-period=2m CMD ["warren-probe", "ready"]
# The scripts leave root and then become the JVM, which so gets SIGTERM to stop and SIGHUP to reload.
ENTRYPOINT ["docker-entrypoint.sh"]
CMD ["rabbitmq-server"]
