import Foundation
import Security

/// Where the state is, and the key that seals it. Neither goes into a backup.
enum Storage {
    static func directory() throws -> URL {
        let support = try FileManager.default.url(for: .applicationSupportDirectory, in: .userDomainMask, appropriateFor: nil, create: true)
        var directory = support.appendingPathComponent("Veilway", isDirectory: true)
        try FileManager.default.createDirectory(at: directory, withIntermediateDirectories: true)
        var values = URLResourceValues()
        values.isExcludedFromBackup = true
        try directory.setResourceValues(values)
        return directory
    }

    static func key() throws -> Data {
        let item: [CFString: Any] = [kSecClass: kSecClassGenericPassword, kSecAttrService: "veilway", kSecAttrAccount: "state-key"]
        let fresh = Data((0..<32).map { _ in UInt8.random(in: .min ... .max) })
        let new: [CFString: Any] = [kSecValueData: fresh, kSecAttrAccessible: kSecAttrAccessibleAfterFirstUnlockThisDeviceOnly]
        // This fails if there is a key already, so callers that race get the same one.
        _ = SecItemAdd(item.merging(new) { $1 } as CFDictionary, nil)
        var found: CFTypeRef?
        let status = SecItemCopyMatching(item.merging([kSecReturnData: true]) { $1 } as CFDictionary, &found)
        guard let key = found as? Data else {
            throw VeilwayError(cause: .state, message: "the Keychain refused, with status \(status)")
        }
        return key
    }
}
