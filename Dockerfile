# See docs/install.md.
FROM maven:3-eclipse-temurin-17 AS build
WORKDIR /src
COPY . .
RUN mvn -B -q -Dunchecked -Dmaven.test.skip -pl distribution -am package \
 && mkdir /opt/warren \
 && tar -xzf distribution/target/warren-*.tar.gz -C /opt/warren --strip-components=1

FROM eclipse-temurin:17-jre
COPY --from=build /opt/warren /opt/warren
RUN groupadd --gid 10001 warren \
 && useradd --uid 10001 --gid warren --home-dir /var/lib/warren --no-create-home --shell /usr/sbin/nologin warren \
 && install -d -o warren -g warren -m 700 /var/lib/warren /var/cache/warren \
 && install -d /etc/warren/conf.d \
 && cp /opt/warren/conf/warren.conf /etc/warren/
ENV PATH=/opt/warren/bin:$PATH \
    LANG=C.UTF-8 \
    WARREN_CONFIG=/etc/warren/warren.conf \
    WARREN_CACHE_DIR=/var/cache/warren \
    WARREN_NO_REHEARSAL=1
USER 10001:10001
WORKDIR /etc/warren
# So that even a container's first start is a quick one.
RUN warren --archive-classes

VOLUME /var/lib/warren
EXPOSE 5672 15672
# The metrics port needs no login, and opens once the node has recovered and joined its cluster.
HEALTHCHECK --interval=15s --timeout=10s --start-period=2m \
  CMD ["bash", "-c", "exec 3<>/dev/tcp/127.0.0.1/15692 && printf 'GET /metrics HTTP/1.0\\r\\n\\r\\n' >&3 && [[ $(cat <&3) == HTTP/1.?' 200 '* ]]"]
# The script becomes the JVM, which so gets SIGTERM to stop and SIGHUP to reload.
ENTRYPOINT ["warren"]
CMD ["serve", "--config", "/etc/warren/warren.conf", "--data-dir", "/var/lib/warren"]
