<manifest xmlns:android="http://schemas.android.com/apk/res/android" package="veilway.android">
    <uses-sdk android:minSdkVersion="26" />
    <uses-permission android:name="android.permission.INTERNET" />
    <!-- A job that waits for Wi-Fi needs this from Android 14. -->
    <uses-permission android:name="android.permission.ACCESS_NETWORK_STATE" />
</manifest>
