// swift-tools-version:5.9
import PackageDescription

// `make xcframework` builds the framework and writes the sources of VeilwayBridge.
let package = Package(
    name: "Veilway",
    platforms: [.iOS(.v15)],
    products: [.library(name: "Veilway", targets: ["Veilway"])],
    targets: [
        .binaryTarget(name: "VeilwayBridgeFFI", path: "VeilwayBridgeFFI.xcframework"),
        .target(name: "VeilwayBridge", dependencies: ["VeilwayBridgeFFI"]),
        .target(name: "Veilway", dependencies: ["VeilwayBridge"], resources: [.copy("PrivacyInfo.xcprivacy")]),
    ]
)
