<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>dev.warren</groupId>
    <artifactId>warren</artifactId>
    <version>0.1.0-SNAPSHOT</version>
  </parent>

  <artifactId>distribution</artifactId>
  <description>The archive that runs with only a JRE</description>

  <dependencies>
    <dependency>
      <groupId>dev.warren</groupId>
      <artifactId>launcher</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>com.rabbitmq</groupId>
      <artifactId>amqp-client</artifactId>
    </dependency>
    <dependency>
      <groupId>org.awaitility</groupId>
      <artifactId>awaitility</artifactId>
    </dependency>
  </dependencies>

  <build>
    <finalName>warren-${project.version}</finalName>
    <plugins>
      <plugin>
        <artifactId>maven-jar-plugin</artifactId>
        <configuration>
          <skipIfEmpty>true</skipIfEmpty>
        </configuration>
      </plugin>
      <plugin>
        <artifactId>maven-install-plugin</artifactId>
        <version>3.1.4</version>
        <configuration>
          <skip>true</skip>
        </configuration>
      </plugin>
      <plugin>
        <groupId>org.codehaus.mojo</groupId>
        <artifactId>license-maven-plugin</artifactId>
        <version>2.7.1</version>
        <executions>
          <execution>
            <phase>prepare-package</phase>
            <goals>
              <goal>add-third-party</goal>
            </goals>
            <configuration>
              <outputDirectory>${project.build.directory}</outputDirectory>
              <includedScopes>compile,runtime</includedScopes>
              <excludedGroups>dev.warren</excludedGroups>
              <sortArtifactByName>true</sortArtifactByName>
              <force>true</force>
            </configuration>
          </execution>
        </executions>
      </plugin>
      <plugin>
        <groupId>org.cyclonedx</groupId>
        <artifactId>cyclonedx-maven-plugin</artifactId>
        <version>2.9.1</version>
        <executions>
          <execution>
            <phase>prepare-package</phase>
            <goals>
              <goal>makeBom</goal>
            </goals>
            <configuration>
              <projectType>application</projectType>
              <outputName>bom.cdx</outputName>
              <outputFormat>json</outputFormat>
              <includeProvidedScope>false</includeProvidedScope>
              <skipNotDeployed>false</skipNotDeployed>
              <skipAttach>true</skipAttach>
            </configuration>
          </execution>
        </executions>
      </plugin>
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
                <property name="archive" value="${project.build.finalName}"/>
                <loadfile property="current" srcFile="../launcher/target/builds/current"/>
                <delete file="${project.build.directory}/${archive}.tar.gz"/>
                <tar destfile="${project.build.directory}/${archive}.tar.gz" compression="gzip" longfile="posix">
                  <tarfileset prefix="${archive}" dir=".." includes="bin/warren" filemode="755"/>
                  <tarfileset prefix="${archive}" dir=".." includes="README.md CHANGELOG.md CONTRIBUTING.md docs/*"/>
                  <!-- What the tutorial links to. -->
                  <tarfileset prefix="${archive}" dir=".." includes="examples/master-data/ports.env examples/master-data/dc*/* examples/master-data/src/main/**"/>
                  <tarfileset prefix="${archive}" dir="../launcher/target/builds/${current}" includes="warren.jar lib/*"/>
                  <tarfileset prefix="${archive}" dir="src/archive" includes="*/*.*"/>
                  <tarfileset prefix="${archive}" dir="src" includes="helm/**"/>
                  <tarfileset prefix="${archive}" dir="${project.build.directory}" includes="THIRD-PARTY.txt bom.cdx.json"/>
                </tar>
              </target>
            </configuration>
          </execution>
        </executions>
      </plugin>
      <plugin>
        <artifactId>maven-surefire-plugin</artifactId>
        <configuration>
          <systemPropertyVariables>
            <warren.archive>${project.build.directory}/${project.build.finalName}.tar.gz</warren.archive>
          </systemPropertyVariables>
        </configuration>
        <executions>
          <!-- The tests need the archive. -->
          <execution>
            <id>default-test</id>
            <phase>integration-test</phase>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>
</project>
