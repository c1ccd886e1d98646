<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>dev.warren</groupId>
    <artifactId>warren</artifactId>
    <version>0.1.0-SNAPSHOT</version>
  </parent>

  <artifactId>cluster</artifactId>
  <description>Raft groups, placement, and forwarding between nodes</description>

  <dependencies>
    <dependency>
      <groupId>dev.warren</groupId>
      <artifactId>broker</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>io.netty</groupId>
      <artifactId>netty-handler</artifactId>
    </dependency>
    <dependency>
      <groupId>io.netty</groupId>
      <artifactId>netty-tcnative-boringssl-static</artifactId>
      <scope>runtime</scope>
    </dependency>
    <!-- The JDK has no public way to issue a certificate. -->
    <dependency>
      <groupId>org.bouncycastle</groupId>
      <artifactId>bcpkix-jdk18on</artifactId>
    </dependency>
    <!-- The raft package relies on details of this version. MicroRaftTest holds each of them. -->
    <dependency>
      <groupId>io.microraft</groupId>
      <artifactId>microraft</artifactId>
      <version>0.9</version>
    </dependency>
    <dependency>
      <groupId>dev.warren</groupId>
      <artifactId>storage</artifactId>
      <version>${project.version}</version>
      <type>test-jar</type>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>dev.warren</groupId>
      <artifactId>queues</artifactId>
      <version>${project.version}</version>
      <type>test-jar</type>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.slf4j</groupId>
      <artifactId>slf4j-jdk14</artifactId>
      <scope>test</scope>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-surefire-plugin</artifactId>
        <configuration>
          <!-- With assertions, Chronicle makes each segment slower than the last, and the simulator has thousands. -->
          <argLine>${chronicle.jvm.flags} -XX:+UseSerialGC -XX:TieredStopAtLevel=1 -da:net.openhft...</argLine>
        </configuration>
        <executions>
          <execution>
            <id>default-test</id>
            <configuration>
              <excludedGroups>slow</excludedGroups>
            </configuration>
          </execution>
          <execution>
            <id>slow-tests</id>
            <phase>integration-test</phase>
            <goals>
              <goal>test</goal>
            </goals>
            <configuration>
              <groups>slow</groups>
              <!-- The test with real sockets mostly waits. -->
              <forkCount>2</forkCount>
              <!-- These run long enough to gain from the optimizing compiler. -->
              <argLine>${chronicle.jvm.flags} -XX:+UseParallelGC -Xmn256m -XX:InlineSmallCode=1000 -XX:FreqInlineSize=100 -da:net.openhft...</argLine>
            </configuration>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>
</project>
