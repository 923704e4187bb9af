<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>curvecall</groupId>
    <artifactId>curvecall</artifactId>
    <version>0.1.0</version>
  </parent>
  <artifactId>netem</artifactId>

  <properties>
    <main.class>curvecall.netem.Main</main.class>
  </properties>

  <dependencies>
    <dependency>
      <groupId>curvecall</groupId>
      <artifactId>shared-io</artifactId>
      <version>${project.version}</version>
      <!-- The relay uses only curvecall.io.system and CallKey, which need no curves or suites. -->
      <exclusions>
        <exclusion>
          <groupId>curvecall</groupId>
          <artifactId>shared-crypto</artifactId>
        </exclusion>
      </exclusions>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin><artifactId>maven-shade-plugin</artifactId></plugin>
    </plugins>
  </build>
</project>
