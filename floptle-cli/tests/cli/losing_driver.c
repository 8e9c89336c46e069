// A Vulkan driver that passes everything on to REAL_DRIVER, and loses the device whenever a file
// named `lose` appears.

#include <dlfcn.h>
#include <string.h>
#include <unistd.h>

enum { VK_ERROR_DEVICE_LOST = -4 };

typedef void *(*Lookup)(void *handle, const char *name);

static Lookup real_device_lookup;
static int (*real_submit)(void *queue, unsigned count, const void *submits, void *fence);

static void *real(const char *name) {
    return dlsym(dlopen(REAL_DRIVER, RTLD_NOW), name);
}

static int submit(void *queue, unsigned count, const void *submits, void *fence) {
    return unlink("lose") == 0 ? VK_ERROR_DEVICE_LOST : real_submit(queue, count, submits, fence);
}

static void *device_lookup(void *device, const char *name) {
    void *found = real_device_lookup(device, name);
    if (strcmp(name, "vkQueueSubmit") != 0) return found;
    real_submit = found;
    return submit;
}

void *vk_icdGetInstanceProcAddr(void *instance, const char *name) {
    void *found = ((Lookup)real("vk_icdGetInstanceProcAddr"))(instance, name);
    if (strcmp(name, "vkGetDeviceProcAddr") != 0) return found;
    real_device_lookup = found;
    return device_lookup;
}

int vk_icdNegotiateLoaderICDInterfaceVersion(unsigned *version) {
    return ((int (*)(unsigned *))real("vk_icdNegotiateLoaderICDInterfaceVersion"))(version);
}
