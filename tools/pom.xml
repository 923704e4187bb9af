<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>curvecall</groupId>
    <artifactId>curvecall</artifactId>
    <version>0.1.0</version>
  </parent>
  <artifactId>tools</artifactId>

  <properties>
    <main.class>curvecall.tools.Main</main.class>
  </properties>

  <dependencies>
    <dependency>
      <groupId>curvecall</groupId>
      <artifactId>shared-rtp</artifactId>
      <version>${project.version}</version>
    </dependency>
  </dependencies>

  <build>
    <resources>
      <resource>
        <directory>src/main/resources</directory>
        <filtering>true</filtering>
      </resource>
    </resources>
    <plugins>
      <plugin><artifactId>maven-shade-plugin</artifactId></plugin>
    </plugins>
  </build>
</project>
