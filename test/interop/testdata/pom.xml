<?xml version="1.0" encoding="UTF-8"?>
<!-- Only for fetching xxl-job-core, at the version that the Makefile gives, with what it needs. -->
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <groupId>jetjob</groupId>
  <artifactId>interop</artifactId>
  <version>0</version>
  <dependencies>
    <dependency>
      <groupId>com.xuxueli</groupId>
      <artifactId>xxl-job-core</artifactId>
      <version>${xxl.version}</version>
    </dependency>
  </dependencies>
</project>
