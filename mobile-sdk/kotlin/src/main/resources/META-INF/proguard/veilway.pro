# JNA finds these by name, from native code and by reflection.
-keep class com.sun.jna.** { *; }
-keep class veilway.bridge.** extends com.sun.jna.Structure { *; }
-keep class veilway.bridge.** implements com.sun.jna.Callback { *; }
-keepclasseswithmembers class veilway.bridge.** { native <methods>; }
-keepattributes RuntimeVisibleAnnotations
-dontwarn java.awt.**
