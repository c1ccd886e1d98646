<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>dev.warren</groupId>
    <artifactId>warren</artifactId>
    <version>0.1.0-SNAPSHOT</version>
  </parent>

  <artifactId>queues</artifactId>
  <description>The queue engine: messages, queue and stream state, and the shards that hold them</description>

  <dependencies>
    <dependency>
      <groupId>dev.warren</groupId>
      <artifactId>concurrent</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>dev.warren</groupId>
      <artifactId>amqp-codec</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>dev.warren</groupId>
      <artifactId>routing</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>dev.warren</groupId>
      <artifactId>storage</artifactId>
      <version>${project.version}</version>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-jar-plugin</artifactId>
        <executions>
          <execution>
            <!-- For the tests of later modules. -->
            <goals>
              <goal>test-jar</goal>
            </goals>
            <configuration>
              <!-- Maven resolves the jar even in a build that compiles no tests. -->
              <skip>false</skip>
              <includes>
                <include>dev/warren/queues/Sample*</include>
                <include>dev/warren/queues/SimulatedDisk*</include>
                <include>dev/warren/queues/state/StateInternals*</include>
              </includes>
            </configuration>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>
</project>
