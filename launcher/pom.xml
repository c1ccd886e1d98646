<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>dev.warren</groupId>
    <artifactId>warren</artifactId>
    <version>0.1.0-SNAPSHOT</version>
  </parent>

  <artifactId>launcher</artifactId>
  <description>Settings, wiring, and the commands that open a data directory</description>

  <properties>
    <maven.build.timestamp.format>yyyyMMddHHmmssSSS</maven.build.timestamp.format>
  </properties>

  <dependencies>
    <!-- First on the class path, so that a command need not open every other jar to find it. -->
    <dependency>
      <groupId>info.picocli</groupId>
      <artifactId>picocli</artifactId>
    </dependency>
    <dependency>
      <groupId>dev.warren</groupId>
      <artifactId>cluster</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>dev.warren</groupId>
      <artifactId>amqp-server</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>dev.warren</groupId>
            <artifactId>amqp10</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>dev.warren</groupId>
      <artifactId>auth</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>dev.warren</groupId>
      <artifactId>federation</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>dev.warren</groupId>
      <artifactId>management-ui</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>dev.warren</groupId>
      <artifactId>cli</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>org.slf4j</groupId>
      <artifactId>slf4j-jdk14</artifactId>
    </dependency>
    <dependency>
      <groupId>io.netty</groupId>
      <artifactId>netty-common</artifactId>
    </dependency>
    <dependency>
      <groupId>org.apache.commons</groupId>
      <artifactId>commons-text</artifactId>
    </dependency>
    <dependency>
      <groupId>org.awaitility</groupId>
      <artifactId>awaitility</artifactId>
    </dependency>
    <dependency>
      <groupId>com.tngtech.archunit</groupId>
      <artifactId>archunit</artifactId>
    </dependency>
  </dependencies>

  <build>
    <finalName>warren</finalName>
    <plugins>
      <plugin>
        <artifactId>maven-jar-plugin</artifactId>
        <configuration>
          <!-- The class path in the manifest can change when no class has. -->
          <forceCreation>true</forceCreation>
          <archive>
            <manifest>
              <mainClass>dev.warren.launcher.Warren</mainClass>
              <addClasspath>true</addClasspath>
              <classpathPrefix>lib/</classpathPrefix>
              <useUniqueVersions>false</useUniqueVersions>
            </manifest>
            <manifestEntries>
              <Implementation-Title>Warren</Implementation-Title>
              <Implementation-Version>${project.version}</Implementation-Version>
              <Add-Opens>java.base/java.lang.reflect java.base/sun.nio.ch</Add-Opens>
              <Add-Exports>java.base/jdk.internal.ref</Add-Exports>
              <Enable-Native-Access>ALL-UNNAMED</Enable-Native-Access>
            </manifestEntries>
          </archive>
        </configuration>
      </plugin>
      <!-- What bin/warren runs. Each build gets its own directory, so that no jar changes under a
           running broker. The file "current" names the last one, and is dated to Maven's start, so
           that a source file saved during the build counts as newer. -->
      <plugin>
        <artifactId>maven-antrun-plugin</artifactId>
        <version>3.1.0</version>
        <executions>
          <execution>
            <phase>package</phase>
            <goals>
              <goal>run</goal>
            </goals>
            <configuration>
              <target>
                <property name="started" value="${maven.build.timestamp}"/>
                <property name="builds" value="${project.build.directory}/builds"/>
                <copy file="${project.build.directory}/warren.jar" todir="${builds}/${started}"/>
                <copy todir="${builds}/${started}/lib" flatten="true">
                  <restrict>
                    <path refid="maven.runtime.classpath"/>
                    <type type="file"/>
                  </restrict>
                </copy>
                <echo file="${builds}/${started}/current" message="${started}"/>
                <touch file="${builds}/${started}/current" datetime="${started}+0000" pattern="${maven.build.timestamp.format}Z"/>
                <move file="${builds}/${started}/current" todir="${builds}" preservelastmodified="true"/>
              </target>
            </configuration>
          </execution>
        </executions>
      </plugin>
      <plugin>
        <artifactId>maven-surefire-plugin</artifactId>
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
            </configuration>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>

  <profiles>
    <!-- For src/test/fuzz/run. Replaying the fuzzers' inputs needs no Jazzer. -->
    <profile>
      <id>fuzz</id>
      <dependencies>
        <dependency>
          <groupId>com.code-intelligence</groupId>
          <artifactId>jazzer</artifactId>
          <version>0.30.0</version>
          <scope>test</scope>
        </dependency>
      </dependencies>
    </profile>
  </profiles>
</project>
